#include <s2s/core/text.hpp>

#include <boost/locale/utf.hpp>

#include <algorithm>
#include <numeric>
#include <vector>

namespace s2s::core {
namespace {

namespace utf = boost::locale::utf;

char lower(char letter) noexcept {
    return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

/// Also what breaks a line or turns text round on a terminal.
bool is_control(utf::code_point point) noexcept {
    return point < 0x20 || (point >= 0x7F && point < 0xA0) || (point >= 0x2028 && point <= 0x202E) ||
           (point >= 0x2066 && point <= 0x2069);
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : from) {
        std::size_t diagonal = row[0]++;
        for (std::size_t column = 1; column < row.size(); ++column) {
            const std::size_t replaced = diagonal + (lower(letter) == lower(to[column - 1]) ? 0 : 1);
            diagonal = row[column];
            row[column] = std::min({replaced, row[column] + 1, row[column - 1] + 1});
        }
    }
    return row.back();
}

}  // namespace

bool is_utf8(std::string_view bytes) noexcept {
    // Nearly all text is ASCII, which shows eight bytes at a time.
    std::uint64_t all = 0;
    auto rest = bytes;
    for (std::uint64_t word = 0; rest.size() >= sizeof word; rest.remove_prefix(sizeof word)) {
        rest.copy(reinterpret_cast<char*>(&word), sizeof word);
        all |= word;
    }
    for (const char byte : rest) all |= static_cast<unsigned char>(byte);
    if ((all & 0x8080'8080'8080'8080U) == 0) return true;

    for (const char *position = bytes.data(), *end = position + bytes.size(); position != end;) {
        if (!utf::is_valid_codepoint(utf::utf_traits<char>::decode(position, end))) return false;
    }
    return true;
}

std::string printable(std::string_view text, std::size_t max_size) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string shown;
    for (const char *position = text.data(), *end = position + text.size(); position != end;) {
        if (shown.size() >= max_size) return shown + "...";
        const char* next = position;
        const auto point = utf::utf_traits<char>::decode(next, end);
        if (utf::is_valid_codepoint(point) && !is_control(point)) {
            shown.append(position, next);
            position = next;
        } else {
            const auto byte = static_cast<unsigned char>(*position++);
            shown += {'\\', 'x', digits[byte >> 4U], digits[byte & 15U]};
        }
    }
    return shown;
}

std::string in_quotes(std::string_view text) {
    return '"' + printable(text) + '"';
}

std::string with_code(const Error& error) {
    return std::string{error.what()} + " [" + std::string{to_string(error.code())} + "]";
}

std::string_view trim(std::string_view text) noexcept {
    constexpr std::string_view spaces = " \t\r\n";
    const auto first = text.find_first_not_of(spaces);
    if (first == std::string_view::npos) return {};
    return text.substr(first, text.find_last_not_of(spaces) - first + 1);
}

std::vector<std::string_view> split_list(std::string_view text) {
    std::vector<std::string_view> items;
    while (!text.empty()) {
        const auto comma = std::min(text.find(','), text.size());
        if (const auto item = trim(text.substr(0, comma)); !item.empty()) items.push_back(item);
        text.remove_prefix(std::min(comma + 1, text.size()));
    }
    return items;
}

std::string to_lower(std::string_view text) {
    std::string lowered{text};
    std::ranges::transform(lowered, lowered.begin(), lower);
    return lowered;
}

bool equals_ignoring_case(std::string_view left, std::string_view right) noexcept {
    return std::ranges::equal(left, right, {}, lower, lower);
}

std::optional<std::string_view> closest(std::string_view word, std::span<const std::string_view> candidates) {
    constexpr std::size_t longest_word = 200;
    if (word.size() > longest_word) return std::nullopt;
    std::optional<std::string_view> best;
    std::size_t best_distance = std::max<std::size_t>(2, word.size() / 3) + 1;
    for (const auto candidate : candidates) {
        if (candidate.size() > longest_word) continue;
        const auto distance = edit_distance(word, candidate);
        if (distance < best_distance && distance < std::max(word.size(), candidate.size())) {
            best = candidate;
            best_distance = distance;
        }
    }
    return best;
}

bool matches_pattern(std::string_view pattern, std::string_view name) noexcept {
    constexpr auto npos = std::string_view::npos;
    auto star = pattern.find('*');
    if (star == npos) return name == pattern;
    if (!name.starts_with(pattern.substr(0, star))) return false;
    name.remove_prefix(star);
    pattern.remove_prefix(star + 1);

    // The earliest place for each run between stars leaves most for the rest, so nothing is ever tried twice.
    for (star = pattern.find('*'); star != npos; star = pattern.find('*')) {
        const auto found = name.find(pattern.substr(0, star));
        if (found == npos) return false;
        name.remove_prefix(found + star);
        pattern.remove_prefix(star + 1);
    }
    return name.ends_with(pattern);
}

}  // namespace s2s::core
