#pragma once

#include <cstdint>
#include <string_view>

namespace s2s::core {

/// The CRC-32 of zlib and Java, going on from `before`. It is computed by ISA-L where the build has it.
std::uint32_t crc32_of(std::string_view bytes, std::uint32_t before = 0) noexcept;

}  // namespace s2s::core
