#pragma once

#include "config/config.hpp"

#include <iosfwd>

namespace s2s::bridge {

struct Trial {
    std::string route{};
    std::string sample{};                   ///< A file of content, or a FlowFile v3 package such as a dead letter.
    std::vector<std::string> attributes{};  ///< `NAME=VALUE`.
};

/// Prints a line of JSON for each record that the route would make of the sample, and writes to no server. Gives
/// whether no record was rejected. Throws `Error`.
bool try_route(const Config& config, const Trial& trial, std::ostream& out);

}  // namespace s2s::bridge
