#pragma once

#include "config/value.hpp"

#include <s2s/records.hpp>

namespace s2s::bridge {

/// `body` has the step's name as its key, and `keys` may be null. Throws `bad_config`, or reports its faults itself.
records::Step read_step(const Value& body, const Value* keys);

const std::vector<std::string_view>& step_names();

}  // namespace s2s::bridge
