#include "config/readers.hpp"

#include <s2s/core/text.hpp>
#include <s2s/core/units.hpp>

#include <algorithm>
#include <cctype>

namespace s2s::bridge {

bool is_plain_name(std::string_view name, std::string_view extra) noexcept {
    return std::ranges::all_of(name, [extra](char character) {
        return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '.' || character == '_' ||
               character == '-' || extra.find(character) != std::string_view::npos;
    });
}

void check_name(std::string_view name, const std::string& shown) {
    if (name.empty() || name.size() > 100 || !is_plain_name(name)) {
        refuse(shown + " cannot be a name. Use up to 100 ASCII letters, digits, dots, dashes and underscores.");
    }
}

std::string read_name(const Value& value) {
    auto name = value.text();
    check_name(name, value.as_written());
    return name;
}

std::uint64_t read_count(const Value& value) {
    const auto count = core::parse_count(value.text());
    if (count == 0 || count > INT32_MAX) refuse("must be from 1 to " + std::to_string(INT32_MAX) + ".");
    return count;
}

std::uint64_t read_size(const Value& value, std::uint64_t least) {
    const auto size = core::parse_size(value.text());
    if (size < least) refuse("must be at least " + core::format_size(least) + ". Write a unit, as in 64 MB.");
    return size;
}

std::chrono::milliseconds read_duration(const Value& value) {
    const auto duration = core::parse_duration(value.text());
    if (duration.count() == 0 || duration > std::chrono::hours{24}) refuse("must be from 1 ms to 24 hours.");
    return duration;
}

std::string read_choice(const Value& value, const std::vector<std::string_view>& choices) {
    const auto text = value.text();
    for (const auto choice : choices) {
        if (core::equals_ignoring_case(text, choice)) return std::string{choice};
    }
    refuse(value.as_written() + " is not offered. Write " + (choices.size() > 1 ? "one of " : "") +
           quoted_list(choices) + ".");
}

std::vector<std::string> read_texts(const Value& value, const ItemCheck& check) {
    std::vector<std::string> texts;
    for (const auto& item : value.items()) {
        item.attempt([&] {
            auto text = item.filled_text();
            if (check) check(item, text);
            texts.push_back(std::move(text));
        });
    }
    return texts;
}

std::vector<std::string> read_pairs(const Value& value) {
    std::vector<std::string> pairs;
    for (const auto& entry : value.entries()) {
        entry.attempt([&] { pairs.push_back(entry.key() + "=" + entry.filled_text()); });
    }
    return pairs;
}

std::string with_commas(const std::vector<std::string>& items) {
    std::string joined;
    for (const auto& item : items) joined += (joined.empty() ? "" : ",") + item;
    return joined;
}

std::vector<stream::NamePattern> as_patterns(const std::vector<std::string>& texts) {
    return {texts.begin(), texts.end()};
}

}  // namespace s2s::bridge
