#pragma once

#include "wire/messages.hpp"

namespace s2s::core {

/// The port with that id or else that name, or null.
const Port* port_called(const SiteDescription& site, std::string_view name, PortType type);

/// Lists the ports that there are, and guesses at the mistake. No type means either.
Error unknown_port(const SiteDescription& site, std::string_view name, std::optional<PortType> type,
                   const std::string& identity);

std::string hidden_without_policy(std::optional<PortType> type);

}  // namespace s2s::core
