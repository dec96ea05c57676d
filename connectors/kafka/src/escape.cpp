#include "escape.hpp"

#include <s2s/core/sendable.hpp>
#include <s2s/core/text.hpp>

#include <boost/algorithm/hex.hpp>

#include <charconv>
#include <iterator>

namespace s2s::kafka {
namespace {

constexpr std::string_view prefix = "s2s1:";
constexpr std::string_view null_escape = "s2s1:null";
constexpr std::string_view hex_prefix = "s2s1:hex:";

bool is_hex_escape(std::string_view text) noexcept {
    return text.starts_with(hex_prefix) && (text.size() - hex_prefix.size()) % 2 == 0 &&
           text.find_first_not_of("0123456789abcdef", hex_prefix.size()) == std::string_view::npos;
}

/// The parts of `s2s1:OCCURRENCE:NAME`, with the name still escaped as a value.
std::optional<HeaderName> split_name(std::string_view text) noexcept {
    if (!text.starts_with(prefix)) return std::nullopt;
    text.remove_prefix(prefix.size());
    std::size_t occurrence = 0;
    const auto [digits_end, error] = std::from_chars(text.data(), text.data() + text.size(), occurrence);
    const std::string_view rest{digits_end, text.data() + text.size()};
    if (error != std::errc{} || text.starts_with('0') || !rest.starts_with(':')) return std::nullopt;
    // No header has a null name.
    if (rest.substr(1) == null_escape) return std::nullopt;
    return HeaderName{rest.substr(1), occurrence};
}

}  // namespace

std::string_view escape_value(Bytes bytes, Scratch& scratch) {
    if (!bytes) return null_escape;
    if (core::is_utf8(*bytes) && *bytes != null_escape && !is_hex_escape(*bytes)) return *bytes;
    auto& text = scratch.emplace_back(hex_prefix);
    boost::algorithm::hex_lower(bytes->begin(), bytes->end(), std::back_inserter(text));
    return text;
}

Bytes unescape_value(std::string_view text, Scratch& scratch) {
    if (text == null_escape) return std::nullopt;
    if (!is_hex_escape(text)) return text;
    auto& bytes = scratch.emplace_back();
    boost::algorithm::unhex(text.begin() + hex_prefix.size(), text.end(), std::back_inserter(bytes));
    return bytes;
}

bool is_owned_name(std::string_view name) noexcept {
    return name == "uuid" || name == "s2s.host" || name == "s2s.address" || name.starts_with("kafka.");
}

std::string_view escape_name(const HeaderName& header, Scratch& scratch) {
    const auto& [name, occurrence] = header;
    const bool ordinary = core::is_utf8(name) && !core::is_blank(name) && !is_owned_name(name) && !split_name(name);
    if (ordinary && occurrence == 1) return name;
    const auto text = escape_value(name, scratch);
    return scratch.emplace_back(prefix).append(std::to_string(occurrence)).append(":").append(text);
}

std::optional<HeaderName> unescape_name(std::string_view text, Scratch& scratch) {
    auto header = split_name(text);
    if (header) header->name = *unescape_value(header->name, scratch);
    return header;
}

}  // namespace s2s::kafka
