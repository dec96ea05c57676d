#include <s2s/core/text.hpp>
#include <s2s/core/units.hpp>
#include <s2s/error.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>

namespace s2s::core {
namespace {

struct Unit {
    std::string_view spellings;
    double factor;
};

constexpr double kilo = 1024;
constexpr std::array size_units{
    Unit{"B, byte, bytes", 1},
    Unit{"KB, k, kib, ki", kilo},
    Unit{"MB, m, mib, mi", kilo* kilo},
    Unit{"GB, g, gib, gi", kilo* kilo* kilo},
    Unit{"TB, t, tib, ti", kilo* kilo* kilo* kilo},
};
constexpr std::array time_units{
    Unit{"ms, milli, millis, millisecond, milliseconds, msec, msecs", 1},
    Unit{"s, sec, secs, second, seconds", 1e3},
    Unit{"m, min, mins, minute, minutes", 60e3},
    Unit{"h, hr, hrs, hour, hours", 3600e3},
    Unit{"d, day, days", 24 * 3600e3},
};

/// Sizes up to here are exact in a double, and times up to here cannot overflow a clock.
constexpr double largest_size = 0x1p53;
constexpr double longest_time = 3650 * 24 * 3600e3;

[[noreturn]] void refuse(std::string_view text, std::string_view expected) {
    throw Error{ErrorCode::bad_config, in_quotes(text) + " is not " + std::string{expected} + "."};
}

/// Takes a number and the unit after it off the front of the text.
std::optional<double> take_amount(std::string_view& text, std::span<const Unit> units, std::optional<double> bare) {
    double number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, std::chars_format::fixed);
    if (error != std::errc{} || !std::isfinite(number) || std::signbit(number)) return std::nullopt;
    text = trim(text.substr(end - text.data()));
    const auto word = text.substr(0, text.find_first_of("0123456789 "));
    text = trim(text.substr(word.size()));
    if (word.empty()) return bare || number == 0 ? std::optional{number * bare.value_or(0)} : std::nullopt;
    for (const auto& unit : units) {
        for (const auto spelling : split_list(unit.spellings)) {
            if (equals_ignoring_case(spelling, word)) return number * unit.factor;
        }
    }
    return std::nullopt;
}

/// In the largest unit that leaves no remainder, so that it parses back to the same value.
std::string format_amount(std::uint64_t amount, std::span<const Unit> units, std::string_view gap) {
    const auto* best = units.data();
    for (const auto& unit : units) {
        if (amount != 0 && amount % static_cast<std::uint64_t>(unit.factor) == 0) best = &unit;
    }
    return std::to_string(amount / static_cast<std::uint64_t>(best->factor))
        .append(gap)
        .append(split_list(best->spellings).front());
}

}  // namespace

std::uint64_t parse_size(std::string_view text) {
    auto rest = trim(text);
    const auto bytes = take_amount(rest, size_units, 1);
    if (!bytes || !rest.empty() || *bytes > largest_size) refuse(text, "a size. Write it like 512 KB or 10 MB");
    return static_cast<std::uint64_t>(std::llround(*bytes));
}

std::chrono::milliseconds parse_duration(std::string_view text) {
    auto rest = trim(text);
    double total = 0;
    do {
        const auto amount = take_amount(rest, time_units, std::nullopt);
        total += amount.value_or(0);
        if (!amount || total > longest_time) refuse(text, "a time. Write it with a unit, like 500ms or 30 secs");
    } while (!rest.empty());
    return std::chrono::milliseconds{std::llround(total)};
}

std::uint64_t parse_count(std::string_view text) {
    const auto digits = trim(text);
    std::uint64_t count = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), count);
    if (error != std::errc{} || end != digits.data() + digits.size()) {
        refuse(text, "a whole number. Write digits alone, like 1000");
    }
    return count;
}

bool parse_flag(std::string_view text) {
    const auto word = to_lower(trim(text));
    if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
    if (word == "false" || word == "no" || word == "off" || word == "0") return false;
    refuse(text, "true or false");
}

std::string format_size(std::uint64_t bytes) {
    return format_amount(bytes, size_units, " ");
}

std::string format_duration(std::chrono::milliseconds duration) {
    return format_amount(std::max<std::int64_t>(duration.count(), 0), time_units, "");
}

}  // namespace s2s::core
