#pragma once

#include "settings/address.hpp"
#include "wire/messages.hpp"

namespace s2s::core {

/// Turns what NiFi advertises into what is dialled, and the name that its certificate must cover.
class Addressing {
public:
    explicit Addressing(const ClientOptions& options);

    [[nodiscard]] const std::vector<Endpoint>& urls() const noexcept { return urls_; }
    [[nodiscard]] bool is_mapped(const Address& advertised) const { return map_.find(advertised).has_value(); }

    /// What was asked for with TLS never goes without it, whatever the peer list says.
    [[nodiscard]] Endpoint endpoint_of(const ListedPeer& peer) const;

    /// The RAW listener beside an HTTP one.
    [[nodiscard]] Endpoint raw_beside(const Endpoint& http, const SiteDescription& site) const;

private:
    [[nodiscard]] Endpoint named(Endpoint endpoint) const;

    std::string server_name_;
    AddressMap map_;
    std::vector<Endpoint> urls_;
};

}  // namespace s2s::core
