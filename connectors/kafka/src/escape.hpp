#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <string>
#include <string_view>

// The escape rule of docs/mapping.md. What it writes lies in NiFi's queues across upgrades, so a change to it needs
// a new prefix in place of "s2s1:", and this one must still be read.

namespace s2s::kafka {

/// Kafka tells null from empty.
using Bytes = std::optional<std::string_view>;

/// Holds the text that views refer to, where they cannot refer to the input.
using Scratch = std::deque<std::string>;

/// A key or a header's value as an attribute's value. Ordinary text stays as it is.
std::string_view escape_value(Bytes bytes, Scratch& scratch);
Bytes unescape_value(std::string_view text, Scratch& scratch);

struct HeaderName {
    std::string_view name;
    std::size_t occurrence = 1;  ///< Among the record's headers of this name.
};

/// Whether NiFi or the mapping sets an attribute of this name, whatever was sent.
bool is_owned_name(std::string_view name) noexcept;

std::string_view escape_name(const HeaderName& header, Scratch& scratch);

/// Nothing, if the attribute's name is not an escape.
std::optional<HeaderName> unescape_name(std::string_view text, Scratch& scratch);

}  // namespace s2s::kafka
