#pragma once

#include "config/config.hpp"

namespace s2s::bridge {

/// Runs the routes until SIGTERM or SIGINT, drains them, and gives the exit status. It must be called before any
/// thread is started. Throws `Error` for settings that cannot work, before any data has moved.
int run(const Config& config);

}  // namespace s2s::bridge
