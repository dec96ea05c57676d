#pragma once

#include <optional>
#include <string>
#include <string_view>

// Avro's decimals: a whole number in two's complement, highest byte first, with `scale` of its digits after the point.

namespace s2s::records {

/// The number with just `scale` decimals. Nothing, if it is no number, or a digit would be lost or beyond `precision`.
std::optional<std::string> fit_decimal(std::string_view text, std::size_t precision, std::size_t scale);

/// Of a number that was fitted, in as few bytes as it takes.
std::string decimal_bytes(std::string_view fitted);

std::string decimal_text(std::string_view bytes, std::size_t scale);

}  // namespace s2s::records
