#pragma once

#include "wire/messages.hpp"

// What NiFi's refusal of a port means for the user, on either transport.

namespace s2s::core {

/// As `input port "From C++"`.
std::string describe(const Port& port);

/// The name, in NiFi's menus, of the policy that the use of a port takes.
std::string_view policy_of(PortType type) noexcept;

bool is_port_refusal(ResponseCode code) noexcept;
Error port_refusal(const Response& response, const Port& port, const std::string& peer, const std::string& identity);
Error missing_port_policy(const Port& port, const std::string& peer, const std::string& identity);

}  // namespace s2s::core
