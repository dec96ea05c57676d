#pragma once

#include "config/options.hpp"

namespace s2s::bridge {

class Section;

/// What the routes turned out to use, even those with faults.
struct Needs {
    bool nifi = false;
    bool server = false;
};

/// Reads `defaults` and `routes` into `draft.config`, which already has its name and its clusters.
Needs read_routes(const Value& file, const Section& top, Draft& draft);

}  // namespace s2s::bridge
