#pragma once

#include <s2s/export.h>
#include <s2s/batch.hpp>
#include <s2s/context.hpp>
#include <s2s/server_options.hpp>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace s2s {

/// A stand-in for NiFi in tests. Each queue has an input port and an output port of its name, and is lost with the
/// server. With TLS, every trusted certificate may use them. It is thread-safe.
class S2S_API MemoryServer {
public:
    /// It serves at once. Without options, it takes free ports on loopback, for HTTP and for RAW.
    explicit MemoryServer(const std::vector<std::string>& queues);
    MemoryServer(const Context& context, const std::vector<std::string>& queues, const ServerOptions& options);
    MemoryServer(MemoryServer&& other) noexcept;
    MemoryServer& operator=(MemoryServer&& other) noexcept;
    ~MemoryServer();

    [[nodiscard]] std::string url() const;

    /// As NiFi does, it gives each FlowFile a new `uuid`, and a `filename` and a `path` if it has none.
    void put(std::string_view queue, const Batch& flow_files);

    /// Removes all that no open pull holds.
    std::vector<FlowFile> take(std::string_view queue);

    /// Counts what open pulls hold too.
    [[nodiscard]] std::size_t queued(std::string_view queue) const;

    /// `full` stops only pushes. All queues are also full while together they hold `ServerOptions::memory`.
    void set_state(std::string_view queue, PortState state);

    /// Each call spoils one later transaction that moves data, in either direction.
    void inject(std::string_view queue, Fault fault);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace s2s
