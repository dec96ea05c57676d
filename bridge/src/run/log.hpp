#pragma once

#include "config/config.hpp"

#include <s2s/stream/connector.hpp>

#include <string>

namespace s2s::bridge {

/// For every log, from now on.
void configure_log(const LogOptions& options);

/// Writes lines to standard error. A line that repeats the one before it is counted, and told at most once a minute.
stream::Log make_log(std::string route = {});

/// A line for each of the text's.
void log_lines(const stream::Log& log, LogLevel level, std::string_view text);

}  // namespace s2s::bridge
