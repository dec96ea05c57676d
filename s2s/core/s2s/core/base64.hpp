#pragma once

#include <optional>
#include <string>
#include <string_view>

// The standard alphabet, with padding and no line breaks. Each takes less than 1 GB.

namespace s2s::core {

std::string to_base64(std::string_view bytes);
std::optional<std::string> from_base64(std::string_view text);

}  // namespace s2s::core
