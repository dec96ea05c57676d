#pragma once

#include "config/load.hpp"

namespace s2s::bridge {

/// Runs the routes until SIGTERM or SIGINT, drains them, and gives the exit status. It reads `file` again on SIGHUP,
/// and with `watch` whenever one of the `inputs` changes. No other thread may be running. Throws `Error` for settings
/// that cannot work, before any data has moved.
int run(const std::filesystem::path& file, Loaded loaded, Inputs inputs, bool watch);

}  // namespace s2s::bridge
