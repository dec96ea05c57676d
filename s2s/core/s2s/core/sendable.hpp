#pragma once

#include <s2s/flow_file.hpp>

#include <optional>
#include <span>
#include <string>

namespace s2s::core {

inline constexpr std::size_t max_attribute_count = 25'000;

/// Whether Java takes the text for blank. NiFi refuses such an attribute name.
bool is_blank(std::string_view text) noexcept;

/// Why NiFi would refuse these attributes or silently alter them: a blank name, bytes that are not UTF-8, or too many.
/// NiFi itself fails the whole transaction and never says which FlowFile was at fault.
std::optional<std::string> why_unsendable(const AttributesView& attributes);
std::optional<std::string> why_unsendable(std::span<const AttributeView> attributes);

}  // namespace s2s::core
