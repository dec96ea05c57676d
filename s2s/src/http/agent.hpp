#pragma once

#include "http/login.hpp"

namespace s2s::core {

/// One client's calls of NiFi's REST API, as whoever it is logged in as.
class Agent {
public:
    explicit Agent(std::shared_ptr<Dialer> dialer);

    [[nodiscard]] const std::shared_ptr<Dialer>& dialer() const noexcept { return dialer_; }
    [[nodiscard]] Courier& courier() noexcept { return courier_; }

    /// As `Courier::call`. A refused token is renewed once.
    Task<Reply> call(Request request, unsigned* sent = nullptr);

    /// The JSON at a path, or the error that NiFi's refusal means.
    Task<std::string> get(Endpoint endpoint, std::string path);

    /// A request that moves data, and so is never repeated. The caller writes `head`.
    struct Transfer {
        std::unique_ptr<HttpExchange> exchange;
        std::string head;
        std::string token;
    };
    Task<Transfer> open(Request request);

    /// Returns whether another transfer would carry another token.
    bool token_refused(const Endpoint& endpoint, const Transfer& transfer);

    [[nodiscard]] Error explain(const Reply& reply, const Endpoint& endpoint, const Port* port = nullptr) const;

private:
    std::shared_ptr<Dialer> dialer_;
    Courier courier_;
    Login login_;
};

}  // namespace s2s::core
