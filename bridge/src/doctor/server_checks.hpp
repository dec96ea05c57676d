#pragma once

#include "config/config.hpp"

#include <s2s/core/diagnosis.hpp>

namespace s2s::bridge {

/// With the id that a MiNiFi agent must be given. Only for a route that listens.
std::string describe_own_port(const Route& route);

/// Binds the server's addresses for a moment, and accepts nobody.
std::vector<core::Finding> diagnose_server(const ServerOptions& options, const std::vector<Route>& routes);

}  // namespace s2s::bridge
