#pragma once

#include "admin/status.hpp"

#include <s2s/core/web.hpp>
#include <s2s/stream/connector.hpp>

#include <iosfwd>

namespace s2s::bridge {

/// Gives nothing if the runtime does not answer in time.
using StatusSource = std::function<std::optional<Status>()>;

/// Null if there is to be none, or if the default address is taken. Throws `Error` for an address that was asked for.
std::unique_ptr<core::WebServer> start_admin(const AdminOptions& options, StatusSource source, const stream::Log& log);

/// `s2s-bridge status`. Gives whether all is well. Throws `Error`.
bool print_status(const Config& config, bool as_json, std::ostream& out);

}  // namespace s2s::bridge
