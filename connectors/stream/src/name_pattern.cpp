#include <s2s/stream/name_pattern.hpp>

#include <algorithm>

namespace s2s::stream {

bool NamePattern::matches(std::string_view name) const noexcept {
    constexpr auto npos = std::string_view::npos;
    std::string_view pattern = text_;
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

std::string NamePattern::to_regex() const {
    constexpr std::string_view special = R"(\^$.|?+()[]{})";
    std::string regex = "^";
    for (const char character : text_) {
        if (character == '*') regex += '.';
        if (special.find(character) != std::string_view::npos) regex += '\\';
        regex += character;
    }
    return regex + '$';
}

bool matches_any(std::span<const NamePattern> patterns, std::string_view name) noexcept {
    return std::ranges::any_of(patterns, [name](const NamePattern& pattern) { return pattern.matches(name); });
}

}  // namespace s2s::stream
