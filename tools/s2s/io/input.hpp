#pragma once

#include "io/content.hpp"
#include "io/file.hpp"

#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <string_view>

namespace s2s::cli {

/// Lets the owner of an input act while it is read. Either may throw, which ends the reading.
struct InputHooks {
    std::function<void()> on_read = [] {};  ///< Before each read, and before the end is believed.
    std::function<void()> on_idle = [] {};  ///< Several times a second, while a pipe is silent.
};

/// A file or a pipe, read through a buffer. It never waits for more than it was asked for.
class Input {
public:
    explicit Input(File file, InputHooks hooks = {}) : file_{std::move(file)}, hooks_{std::move(hooks)} {}

    /// What is at hand: at least `wanted` bytes, unless the input ends first. It is valid until the next `peek`.
    std::string_view peek(std::size_t wanted = 1);
    void skip(std::size_t count) noexcept;

    /// The next `size` bytes, or all that is left if that is less.
    Content take(std::uint64_t size = std::numeric_limits<std::uint64_t>::max());

    /// Passes over the mark that Windows puts before UTF-8. Throws `bad_record` for that of UTF-16.
    void skip_byte_order_mark();

    [[nodiscard]] std::uint64_t consumed() const noexcept { return consumed_; }
    [[nodiscard]] const std::string& label() const noexcept { return file_.label(); }

private:
    void fill();

    File file_;
    InputHooks hooks_;
    std::string buffer_;
    std::size_t start_ = 0;
    std::size_t end_ = 0;
    std::uint64_t consumed_ = 0;
    bool ended_ = false;
};

}  // namespace s2s::cli
