#pragma once

#include "http/exchange.hpp"
#include "net/dialer.hpp"

namespace s2s::core {

struct Request {
    std::string method{};
    Endpoint endpoint{};
    std::string path{};     ///< Below the endpoint's API path.
    std::string headers{};  ///< Whole lines.
    std::string body{};
    bool chunked = false;  ///< The caller writes the body.
};

/// Carries HTTP requests: it keeps connections alive, and goes through the forward proxy if there is one.
class Courier {
public:
    explicit Courier(std::shared_ptr<Dialer> dialer);

    [[nodiscard]] const std::optional<Proxy>& proxy() const noexcept { return proxy_; }

    /// The connection on which to speak HTTP with the endpoint, or to start TLS with it.
    Task<std::unique_ptr<Connection>> reach(Endpoint endpoint);

    /// Nothing is written yet. With `fresh`, no idle connection is taken.
    Task<std::unique_ptr<HttpExchange>> open(Endpoint endpoint, bool fresh);
    [[nodiscard]] std::string format(const Request& request) const;

    /// A small request that may be repeated, as it is if an idle connection turns out dead. Counts each in `sent`.
    Task<Reply> call(Request request, unsigned* sent = nullptr);

private:
    Task<void> tunnel(Connection& connection, Address target);

    std::shared_ptr<Dialer> dialer_;
    std::optional<Proxy> proxy_;
    std::string proxy_login_;
    ConnectionPool idle_;
};

}  // namespace s2s::core
