#include <s2s/flow_file.hpp>

#include "data/big_endian.hpp"

#include <algorithm>
#include <cstdint>
#include <unordered_map>

namespace s2s {
namespace {

std::string_view text_at(const char* position) noexcept {
    return {position + sizeof(std::uint32_t), core::load_big<std::uint32_t>(position)};
}

}  // namespace

Attributes::Attributes(std::initializer_list<value_type> attributes) {
    for (const auto& [name, value] : attributes) set(name, value);
}

void Attributes::set(std::string_view name, std::string_view value) {
    const auto found = std::ranges::find(entries_, name, &value_type::first);
    if (found == entries_.end()) {
        entries_.emplace_back(name, value);
    } else {
        found->second = value;
    }
}

void Attributes::erase(std::string_view name) {
    const auto found = std::ranges::find(entries_, name, &value_type::first);
    if (found != entries_.end()) entries_.erase(found);
}

std::optional<std::string_view> Attributes::get(std::string_view name) const {
    const auto found = std::ranges::find(entries_, name, &value_type::first);
    if (found == entries_.end()) return std::nullopt;
    return found->second;
}

bool Attributes::operator==(const Attributes& other) const {
    return std::ranges::is_permutation(entries_, other.entries_);
}

AttributeView AttributesView::iterator::operator*() const noexcept {
    const auto name = text_at(position_);
    return {name, text_at(name.data() + name.size())};
}

AttributesView::iterator& AttributesView::iterator::operator++() noexcept {
    const auto value = (**this).second;
    position_ = value.data() + value.size();
    return *this;
}

std::optional<std::string_view> AttributesView::get(std::string_view name) const noexcept {
    std::optional<std::string_view> last;
    for (const auto& [candidate, value] : *this) {
        if (candidate == name) last = value;
    }
    return last;
}

Attributes AttributesView::to_owned() const {
    constexpr std::size_t few = 32;
    Attributes owned;
    owned.entries_.reserve(count_);
    if (count_ <= few) {
        for (const auto& [name, value] : *this) owned.set(name, value);
        return owned;
    }
    // A peer may send 25,000, and searching for each would be quadratic.
    std::unordered_map<std::string_view, std::size_t> places;
    for (const auto& [name, value] : *this) {
        const auto [place, is_new] = places.try_emplace(name, owned.entries_.size());
        if (is_new) owned.entries_.emplace_back(name, "");
        owned.entries_[place->second].second = value;
    }
    return owned;
}

}  // namespace s2s
