#include "path.hpp"

#include <s2s/core/text.hpp>

#include <charconv>
#include <span>

namespace s2s::records {
namespace {

constexpr auto npos = std::string_view::npos;

/// Nothing, if the text does not begin with a part.
std::optional<Path::Part> take_part(std::string_view& text) {
    if (text.starts_with('.')) {
        const auto key = text.substr(1, text.find_first_of(".[", 1) - 1);
        text.remove_prefix(1 + key.size());
        if (key.empty() || key.find_first_of("* \t]'\"$") != npos) return std::nullopt;
        return Path::Part{std::string{key}};
    }
    if (text.starts_with("['") || text.starts_with("[\"")) {
        const auto end = text.find(std::string{text[1], ']'}, 2);
        if (end == npos) return std::nullopt;
        Path::Part part{std::string{text.substr(2, end - 2)}};
        text.remove_prefix(end + 2);
        return part;
    }
    std::size_t index = 0;
    const auto close = text.find(']');
    if (!text.starts_with('[') || close == npos) return std::nullopt;
    const auto [end, error] = std::from_chars(&text[1], &text[close], index);
    if (error != std::errc{} || end != &text[close]) return std::nullopt;
    text.remove_prefix(close + 1);
    return Path::Part{.index = index};
}

Node* child_of(const Node& parent, const Path::Part& part) noexcept {
    if (!part.index) return parent.kind == Kind::object ? parent.find(part.key) : nullptr;
    auto* child = parent.kind == Kind::array || parent.any_case ? parent.first : nullptr;
    for (auto left = *part.index; left > 0 && child != nullptr; --left) child = child->next;
    return child;
}

Node* follow(Node& root, std::span<const Path::Part> parts) noexcept {
    auto* node = &root;
    for (const auto& part : parts) {
        node = child_of(*node, part);
        if (node == nullptr) break;
    }
    return node;
}

/// An earlier value of a repeated key must not outlive the one that counts.
void erase_namesakes(Node& parent, const Node& child) {
    if (parent.kind != Kind::object) return;
    parent.erase_if([&](const Node& other) { return &other != &child && other.has_key(child.key); });
}

}  // namespace

Path::Path(std::string_view text) : shown_{core::printable(text)} {
    if (!core::is_utf8(text)) refuse("the path " + core::in_quotes(text) + " is not UTF-8. Encode it as that.");
    auto rest = text.substr(text.starts_with('$') ? 1 : text.size());
    do {
        auto part = take_part(rest);
        if (!part || parts_.size() == max_depth) {
            refuse(
                core::in_quotes(text) +
                " is not a field's path. Write it like $.a.b, $.tags[0] or $['Unit Price']. There are no wildcards.");
        }
        parts_.push_back(std::move(*part));
    } while (!rest.empty());
}

Node* Path::find(Node& root) const noexcept {
    return follow(root, parts_);
}

void Path::set(Node& root, Node& value, Arena& arena) const {
    auto* parent = &root;
    for (const auto& part : parts_) {
        if (parent->kind == Kind::null) parent->kind = Kind::object;
        auto* child = child_of(*parent, part);
        if (child != nullptr) {
            erase_namesakes(*parent, *child);
        } else if (part.index ? parent->kind == Kind::array && *part.index == parent->size()
                              : parent->kind == Kind::object) {
            child = &arena.make(Kind::null);
            child->key = part.key;
            parent->append(*child);
        } else {
            throw_bad_record(shown_ + " cannot be set, as the record has no object or place for it.");
        }
        parent = child;
    }
    value.key = parent->key;
    value.next = parent->next;
    *parent = value;
}

void Path::require_utf8(const Node& value) const {
    if (!value.is_container() && value.kind != Kind::bytes && !core::is_utf8(value.text)) {
        throw_bad_record(shown_ + " would not be UTF-8.");
    }
}

bool Path::erase(Node& root) const {
    auto* parent = follow(root, std::span{parts_}.first(parts_.size() - 1));
    const auto* child = parent != nullptr ? child_of(*parent, parts_.back()) : nullptr;
    if (child == nullptr) return false;
    erase_namesakes(*parent, *child);
    parent->erase_if([&](const Node& other) { return &other == child; });
    return true;
}

}  // namespace s2s::records
