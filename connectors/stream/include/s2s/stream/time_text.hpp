#pragma once

#include <s2s/stream/executor.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace s2s::stream {

/// The real clock, for code that has no executor to ask.
Time wall_time();

/// As 2026-03-01T02:10:07Z, which sorts as text.
std::string format_time(Time when);

/// RFC 3339, in any letter case, and with a space or a T in the middle.
std::optional<std::chrono::sys_time<std::chrono::microseconds>> parse_time(std::string_view text);

}  // namespace s2s::stream
