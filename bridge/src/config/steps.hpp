#pragma once

#include "config/section.hpp"

// A route's formats, steps and merge, and the `chains` and `keys` that routes share.

namespace s2s::bridge {

void add_record_options(std::vector<Option>& table);

/// Reports the faults of `chains` and `keys`, and leaves them in the draft for the routes.
void read_shared_steps(const Section& top, Draft& draft);

/// For a route whose other options have been applied.
void read_pipeline(const Value& route, const Section& section, Draft& draft);

}  // namespace s2s::bridge
