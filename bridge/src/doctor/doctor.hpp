#pragma once

#include "config/config.hpp"

#include <iosfwd>

namespace s2s::bridge {

/// Asks each cluster whether it will let the routes run, and prints what it finds. It moves no data, creates no
/// topic and joins no group. False if it found a fault.
bool doctor(const Config& config, std::ostream& out);

}  // namespace s2s::bridge
