#pragma once

#include <s2s/error.hpp>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace s2s::core {

bool is_utf8(std::string_view bytes) noexcept;

/// Someone else's text, safe for one line of a message: controls and bad UTF-8 become `\xNN`, and it is cut short.
std::string printable(std::string_view text, std::size_t max_size = 200);

/// `printable`, in double quotes.
std::string in_quotes(std::string_view text);

/// As messages end: the cause, and its code in brackets.
std::string with_code(const Error& error);

std::string_view trim(std::string_view text) noexcept;

/// The items between commas, trimmed, without the blank ones.
std::vector<std::string_view> split_list(std::string_view text);

std::string to_lower(std::string_view text);
bool equals_ignoring_case(std::string_view left, std::string_view right) noexcept;

/// In the pattern, `*` stands for any text.
bool matches_pattern(std::string_view pattern, std::string_view name) noexcept;

/// The candidate that a mistyped word most likely meant, if any is close.
std::optional<std::string_view> closest(std::string_view word, std::span<const std::string_view> candidates);

}  // namespace s2s::core
