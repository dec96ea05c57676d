#include <s2s/core/sendable.hpp>
#include <s2s/core/text.hpp>

#include <boost/locale/utf.hpp>

namespace s2s::core {
namespace {

namespace utf = boost::locale::utf;

/// What either `String.trim` or `String.isBlank` removes, as NiFi's lines use one or the other.
bool is_java_space(utf::code_point point) noexcept {
    return point <= 0x20 || point == 0x1680 || (point >= 0x2000 && point <= 0x200A && point != 0x2007) ||
           point == 0x2028 || point == 0x2029 || point == 0x205F || point == 0x3000;
}

template <class Pairs>
std::optional<std::string> first_fault(const Pairs& attributes) {
    if (attributes.size() > max_attribute_count) {
        return "it has " + std::to_string(attributes.size()) + " attributes, and NiFi takes at most " +
               std::to_string(max_attribute_count);
    }
    for (const auto& [name, value] : attributes) {
        if (is_blank(name)) return "an attribute has a blank name, which NiFi refuses. Name it, or leave it out";
        if (!is_utf8(name) || !is_utf8(value)) {
            return "attribute " + in_quotes(name) + " is not UTF-8, so NiFi would alter it. Encode it as text";
        }
    }
    return std::nullopt;
}

}  // namespace

bool is_blank(std::string_view text) noexcept {
    for (const char *position = text.data(), *end = position + text.size(); position != end;) {
        if (!is_java_space(utf::utf_traits<char>::decode(position, end))) return false;
    }
    return true;
}

std::optional<std::string> why_unsendable(const AttributesView& attributes) {
    return first_fault(attributes);
}

std::optional<std::string> why_unsendable(std::span<const AttributeView> attributes) {
    return first_fault(attributes);
}

}  // namespace s2s::core
