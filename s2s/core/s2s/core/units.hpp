#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

// Values as people type them, in any letter case. Each parser throws `bad_config`, with an example of a good value.

namespace s2s::core {

/// `512`, `10 MB`, `1.5GiB`. A megabyte is 1,048,576 bytes, as in NiFi.
std::uint64_t parse_size(std::string_view text);

/// As in NiFi or as in Go: `30 secs`, `500ms`, `1h30m`. Only zero may lack a unit.
std::chrono::milliseconds parse_duration(std::string_view text);

std::uint64_t parse_count(std::string_view text);

/// `true`, `yes` or `on`; `false`, `no` or `off`.
bool parse_flag(std::string_view text);

std::string format_size(std::uint64_t bytes);
std::string format_duration(std::chrono::milliseconds duration);

}  // namespace s2s::core
