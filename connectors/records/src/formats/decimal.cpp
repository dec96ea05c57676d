#include "formats/decimal.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>

namespace s2s::records {
namespace {

constexpr auto npos = std::string_view::npos;

std::string with_point(std::string digits, std::size_t scale, bool negative) {
    digits.erase(0, digits.find_first_not_of('0'));
    negative = negative && !digits.empty();
    if (digits.size() <= scale) digits.insert(0, scale + 1 - digits.size(), '0');
    if (scale > 0) digits.insert(digits.size() - scale, 1, '.');
    return negative ? '-' + digits : digits;
}

/// The number's places, the lowest first, become `number * factor + carry`.
void multiply_and_add(std::string& places, unsigned base, unsigned factor, unsigned carry) {
    for (char& place : places) {
        carry += static_cast<unsigned char>(place) * factor;
        place = static_cast<char>(carry % base);
        carry /= base;
    }
    for (; carry > 0; carry /= base) places += static_cast<char>(carry % base);
}

void negate(std::string& lowest_first) {
    const auto size = lowest_first.size();
    for (char& byte : lowest_first) byte = static_cast<char>(~byte);
    multiply_and_add(lowest_first, 256, 1, 1);
    lowest_first.resize(size);
}

bool has_high_bit(char byte) {
    return static_cast<unsigned char>(byte) >= 0x80;
}

}  // namespace

std::optional<std::string> fit_decimal(std::string_view text, std::size_t precision, std::size_t scale) {
    const bool negative = text.starts_with('-');
    if (negative || text.starts_with('+')) text.remove_prefix(1);
    std::int16_t exponent = 0;
    if (const auto letter = text.find_first_of("eE"); letter != npos) {
        const auto power = text.substr(letter + (text.substr(letter + 1).starts_with('+') ? 2 : 1));
        const auto [end, error] = std::from_chars(power.begin(), power.end(), exponent);
        if (error != std::errc{} || end != power.end()) return std::nullopt;
        text = text.substr(0, letter);
    }
    const auto point = std::min(text.find('.'), text.size());
    const auto fraction = text.substr(std::min(point + 1, text.size()));
    auto digits = std::string{text.substr(0, point)}.append(fraction);
    if (digits.empty() || digits.find_first_not_of("0123456789") != npos) return std::nullopt;

    const auto shift = static_cast<std::ptrdiff_t>(scale) + exponent - std::ssize(fraction);
    const auto kept = static_cast<std::size_t>(std::max<std::ptrdiff_t>(std::ssize(digits) + shift, 0));
    if (digits.find_first_not_of('0', kept) != npos) return std::nullopt;
    digits.resize(kept, '0');
    if (kept - std::min(digits.find_first_not_of('0'), kept) > precision) return std::nullopt;
    return with_point(std::move(digits), scale, negative);
}

std::string decimal_bytes(std::string_view fitted) {
    std::string bytes;
    for (const char digit : fitted) {
        if (digit != '-' && digit != '.') multiply_and_add(bytes, 256, 10, digit - '0');
    }
    bytes += '\0';
    const bool negative = fitted.starts_with('-');
    if (negative) negate(bytes);
    if (bytes.size() > 1 && has_high_bit(bytes[bytes.size() - 2]) == negative) bytes.pop_back();
    std::ranges::reverse(bytes);
    return bytes;
}

std::string decimal_text(std::string_view bytes, std::size_t scale) {
    const bool negative = !bytes.empty() && has_high_bit(bytes.front());
    std::string magnitude{bytes.rbegin(), bytes.rend()};
    if (negative) negate(magnitude);
    std::string digits;
    std::for_each(magnitude.rbegin(), magnitude.rend(),
                  [&](char byte) { multiply_and_add(digits, 10, 256, static_cast<unsigned char>(byte)); });
    for (char& digit : digits) digit = static_cast<char>(digit + '0');
    std::ranges::reverse(digits);
    return with_point(std::move(digits), scale, negative);
}

}  // namespace s2s::records
