#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Big-endian numbers in stored formats.

namespace s2s::stream {

inline void append_number(std::string& bytes, std::uint64_t number, std::size_t width = 8) {
    while (width-- > 0) bytes += static_cast<char>(number >> (8 * width));
}

/// Removes it from the front of `bytes`. Nothing, if they are too few.
inline std::optional<std::uint64_t> take_number(std::string_view& bytes, std::size_t width = 8) {
    if (bytes.size() < width) return std::nullopt;
    std::uint64_t number = 0;
    for (const char byte : bytes.substr(0, width)) number = number << 8U | static_cast<unsigned char>(byte);
    bytes.remove_prefix(width);
    return number;
}

}  // namespace s2s::stream
