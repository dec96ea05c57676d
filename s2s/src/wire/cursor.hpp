#pragma once

#include "data/big_endian.hpp"

#include <cstdint>
#include <string_view>

namespace s2s::core {

/// Reads Java's `DataOutput` types from bytes that may end too soon. Past the end it gives zeros and is `starved`, so
/// a parser runs straight through and its caller tries again with more.
class Cursor {
public:
    explicit Cursor(std::string_view bytes) noexcept : bytes_{bytes} {}

    std::string_view bytes(std::size_t size) noexcept {
        starved_ = starved_ || bytes_.size() - position_ < size;
        if (starved_) return {};
        position_ += size;
        return bytes_.substr(position_ - size, size);
    }

    template <class Integer>
    Integer number() noexcept {
        const auto taken = bytes(sizeof(Integer));
        return starved_ ? Integer{} : load_big<Integer>(taken.data());  // NOLINT(*-data-usage): the type is the size
    }

    /// Left in Java's modified UTF-8, which differs from UTF-8 only for NUL and beyond U+FFFF.
    std::string_view utf() noexcept { return bytes(number<std::uint16_t>()); }

    [[nodiscard]] bool starved() const noexcept { return starved_; }
    [[nodiscard]] std::size_t position() const noexcept { return position_; }

private:
    std::string_view bytes_;
    std::size_t position_ = 0;
    bool starved_ = false;
};

}  // namespace s2s::core
