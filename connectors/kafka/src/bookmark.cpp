#include "bookmark.hpp"

#include <s2s/core/text.hpp>

#include <algorithm>
#include <charconv>

namespace s2s::kafka {
namespace {

constexpr std::string_view prefix = "s2s1:";

}  // namespace

std::string Bookmark::metadata() const {
    if (open.empty()) return {};
    auto text = std::string{prefix} + std::to_string(next);
    for (const auto first : open) text.append(",").append(std::to_string(first));
    return text;
}

std::optional<Bookmark> Bookmark::from(std::int64_t offset, std::string_view metadata) {
    if (!metadata.starts_with(prefix)) return std::nullopt;
    std::vector<std::int64_t> numbers;
    for (const auto item : core::split_list(metadata.substr(prefix.size()))) {
        const auto [end, error] = std::from_chars(item.data(), item.data() + item.size(), numbers.emplace_back());
        if (error != std::errc{} || end != item.data() + item.size()) return std::nullopt;
    }
    if (numbers.size() < 2) return std::nullopt;
    Bookmark bookmark{numbers.front(), {numbers.begin() + 1, numbers.end()}};
    const bool sound =
        bookmark.offset() == offset && std::ranges::is_sorted(bookmark.open) && bookmark.open.back() < bookmark.next;
    return sound ? std::optional{std::move(bookmark)} : std::nullopt;
}

}  // namespace s2s::kafka
