#pragma once

#include "config/routes.hpp"

namespace s2s::bridge {

/// Reads the files that `include` names, each as a whole or not at all. Gives their faults and warnings, ready to
/// print.
std::string read_feeds(const Value& include, RouteReader& reader, Draft& draft);

}  // namespace s2s::bridge
