#pragma once

#include "net/connection.hpp"

namespace s2s::core {

/// Opens connections with one client's timeouts and certificates.
class Dialer {
public:
    /// With `secure`, it reads the TLS files now, so that a fault in them shows at once.
    Dialer(ClientOptions options, bool secure);

    [[nodiscard]] const ClientOptions& options() const noexcept { return options_; }
    [[nodiscard]] const TlsContext& tls();
    [[nodiscard]] bool has_certificate() const noexcept;

    /// Who we are to NiFi, for messages.
    [[nodiscard]] std::string identity() const;

    /// TCP alone.
    Task<std::unique_ptr<Connection>> connect(Address address) const;

    /// TCP and, for a secure endpoint, TLS.
    Task<std::unique_ptr<Connection>> dial(Endpoint endpoint);

private:
    ClientOptions options_;
    std::optional<TlsContext> tls_;
};

}  // namespace s2s::core
