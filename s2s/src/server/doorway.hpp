#pragma once

#include "server/services.hpp"

namespace s2s::core {

/// A server's listeners, and the connections that came through them.
class Doorway {
public:
    /// Binds, on any thread. Throws `bad_config` or `io_error`.
    Doorway(const ServerOptions& options, const Log& log);

    [[nodiscard]] Station& station() noexcept { return station_; }
    [[nodiscard]] const Address& address() const noexcept { return http_.address(); }

    void start();

private:
    Task<void> accept_all(Listener& listener, Transport transport);
    Task<void> receive(Listener::Accepted accepted, Transport transport, bool surplus);
    Task<void> serve(Visit& visit, Transport transport);

    std::optional<TlsContext> tls_;
    Listener http_;
    std::unique_ptr<Listener> raw_;
    Station station_;
    HeldTransactions held_;
    TaskGroup visits_;
    TaskGroup accepting_;
};

}  // namespace s2s::core
