#pragma once

#include <s2s/export.h>
#include <s2s/batch.hpp>
#include <s2s/callback.hpp>
#include <s2s/context.hpp>
#include <s2s/server_options.hpp>
#include <s2s/site_info.hpp>

#include <memory>
#include <string>
#include <string_view>

namespace s2s {

namespace core {
struct Arrival;
}

/// FlowFiles whose sender waits to hear that it may forget them. They count against `ServerOptions::memory` until
/// this is destroyed. It can be moved to any thread, and only its first answer counts.
class S2S_API PushedBatch {
public:
    PushedBatch(PushedBatch&& other) noexcept;
    PushedBatch& operator=(PushedBatch&& other) noexcept;
    /// Refuses, unless it was answered.
    ~PushedBatch();

    /// Each has `s2s.host`, `s2s.address` and, with TLS, `s2s.identity`, which a sender cannot set.
    [[nodiscard]] const Batch& flow_files() const noexcept;
    [[nodiscard]] const Caller& caller() const noexcept;

    /// Call this once the FlowFiles are durable, within `ServerOptions::timeout`.
    void accept();
    /// The sender is told the reason, keeps the FlowFiles, and may send them again.
    void refuse(std::string_view reason);

private:
    friend class Server;
    explicit PushedBatch(std::unique_ptr<core::Arrival> arrival) noexcept;
    std::unique_ptr<core::Arrival> arrival_;
};

/// What Site-to-Site clients take for a NiFi. It is thread-safe, and stores nothing. A port is given by its name.
class S2S_API Server {
public:
    /// Checks the options, reads the TLS files and binds. Callers wait until `start`.
    explicit Server(const ServerOptions& options);
    Server(const Context& context, const ServerOptions& options);
    Server(Server&& other) noexcept;
    Server& operator=(Server&& other) noexcept;
    /// Closes every connection, which rolls back what is open. No handler or callback runs after it, unless it is
    /// called from one.
    ~Server();

    /// Clients push to it. `handler` runs on the context's I/O thread, and must not block. Gives the port's id.
    std::string add_input_port(const ServerPort& port, Function<void(PushedBatch)> handler);

    /// Clients pull from it what was offered. Gives the port's id.
    std::string add_output_port(const ServerPort& port);

    /// `taken` runs once clients have committed all of the FlowFiles. It gets `destination_full` if memory is used
    /// up, `bad_record` for attributes that NiFi would refuse, and `cancelled` if the server ends first.
    void offer(std::string_view port, Batch flow_files, Callback<void> taken);

    void set_state(PortType type, std::string_view port, PortState state);

    void start();

    /// Where a client on this machine finds it.
    [[nodiscard]] std::string url() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace s2s
