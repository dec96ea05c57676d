#pragma once

#include <s2s/stream/connector.hpp>

#include <string>

namespace s2s::bridge {

/// Writes lines to standard error, each after the time, the level and `prefix`.
stream::Log make_log(std::string prefix = {});

}  // namespace s2s::bridge
