#pragma once

#include <s2s/export.h>

#include <functional>
#include <memory>
#include <string_view>

namespace s2s {

namespace core {
class IoThread;
}

enum class LogLevel { debug, info, warning };

struct ContextOptions {
    /// Hears of what the library deals with by itself, such as a node that it avoids. Called on the I/O thread.
    std::function<void(LogLevel, std::string_view)> log{};
};

/// One I/O thread, which any number of clients may share. Copies refer to the same thread, and it ends when the last
/// copy and the last object that uses it are gone. It blocks all signals. After `fork`, the child may only `exec`.
class S2S_API Context {
public:
    Context();
    explicit Context(ContextOptions options);

private:
    friend class core::IoThread;
    std::shared_ptr<core::IoThread> thread_;
};

/// The library's version, as "major.minor.patch".
S2S_API std::string_view version() noexcept;

}  // namespace s2s
