#include "net/dialer.hpp"

#include <s2s/core/text.hpp>

namespace s2s::core {

Dialer::Dialer(ClientOptions options, bool secure) : options_{std::move(options)} {
    if (secure) tls_.emplace(options_.tls);
}

const TlsContext& Dialer::tls() {
    return tls_ ? *tls_ : tls_.emplace(options_.tls);
}

bool Dialer::has_certificate() const noexcept {
    return !options_.tls.cert.empty() || !options_.tls.keystore.empty();
}

std::string Dialer::identity() const {
    if (const auto own = tls_ ? tls_->identity() : std::nullopt) return in_quotes(own->subject);
    if (!options_.user.empty()) return in_quotes(options_.user);
    return options_.token.empty() && options_.token_file.empty() ? "an anonymous user" : "the token's user";
}

Task<std::unique_ptr<Connection>> Dialer::connect(Address address) const {
    auto socket = co_await Socket::connect(address, options_.connect_timeout, options_.timeout);
    co_return std::make_unique<Connection>(std::move(socket));
}

Task<std::unique_ptr<Connection>> Dialer::dial(Endpoint endpoint) {
    auto connection = co_await connect(endpoint.dial);
    if (endpoint.secure) co_await connection->socket().start_tls(tls(), endpoint.name, endpoint.dial.text());
    co_return connection;
}

}  // namespace s2s::core
