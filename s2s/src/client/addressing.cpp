#include "client/addressing.hpp"

#include <s2s/core/text.hpp>

#include <algorithm>

namespace s2s::core {

Addressing::Addressing(const ClientOptions& options)
    : server_name_{to_lower(options.tls.server_name)}, map_{options.address_map}, urls_{parse_urls(options.url)} {
    for (auto& url : urls_) url = named(url);
}

Endpoint Addressing::named(Endpoint endpoint) const {
    if (!server_name_.empty()) endpoint.name.host = server_name_;
    return endpoint;
}

Endpoint Addressing::endpoint_of(const ListedPeer& peer) const {
    const auto dial = map_.find(peer.address).value_or(peer.address);
    const bool secure = peer.secure || urls_.front().secure;
    Endpoint endpoint{dial, secure && dial.is_ip() ? peer.address : dial, secure};
    const auto url = std::ranges::find(urls_, dial, &Endpoint::dial);
    if (url != urls_.end()) endpoint.api_path = url->api_path;
    return named(endpoint);
}

Endpoint Addressing::raw_beside(const Endpoint& http, const SiteDescription& site) const {
    const Address address{http.dial.host, site.raw_port.value()};
    if (is_mapped(address)) return endpoint_of({address, site.secure});
    return {address, {http.name.host, address.port}, site.secure || http.secure};
}

}  // namespace s2s::core
