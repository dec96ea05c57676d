#pragma once

#include "config/options.hpp"

namespace s2s::bridge {

class Section;

/// Reads `defaults` and `routes` into `draft.config`, which already has its name and its clusters.
void read_routes(const Value& file, const Section& top, Draft& draft);

}  // namespace s2s::bridge
