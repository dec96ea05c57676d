#pragma once

#include "http/exchange.hpp"
#include "wire/messages.hpp"

// What an answer other than the expected one means for the user. NiFi's own are often not JSON, and a proxy's never.

namespace s2s::core {

struct Asked {
    const Endpoint& endpoint;
    const ClientOptions& options;
    std::string identity{};
    const Port* port = nullptr;  ///< Null, for discovery.
};

bool is_web_page(const Reply& reply);

Error explain_refusal(const Reply& reply, const Asked& asked);
Error explain_failed_login(const Reply& reply, const Endpoint& endpoint, const ClientOptions& options);
Error explain_proxy_refusal(unsigned status, const Proxy& proxy, const Address& target);

}  // namespace s2s::core
