#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace s2s::core {

/// The CRC-32 of a transaction's packets, before compression.
class Checksum {
public:
    void add(std::string_view bytes) noexcept;

    /// Peers compare this, not the number.
    [[nodiscard]] std::string text() const { return std::to_string(value_); }

private:
    std::uint32_t value_ = 0;
};

}  // namespace s2s::core
