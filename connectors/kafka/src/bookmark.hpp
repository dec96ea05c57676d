#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace s2s::kafka {

/// How far a partition is delivered. Sets of chunks overlap other records, so one offset cannot say that. The group's
/// offset is the first that must be read again, and the rest goes in its metadata, as `s2s1:NEXT,OPEN,OPEN...`.
struct Bookmark {
    std::int64_t next = 0;             ///< All before this is delivered,
    std::vector<std::int64_t> open{};  ///< but for the runs of chunks that begin at these offsets, in rising order.

    [[nodiscard]] std::int64_t offset() const noexcept { return open.empty() ? next : open.front(); }

    /// Empty if no run is open.
    [[nodiscard]] std::string metadata() const;

    /// Nothing, unless the metadata is ours and belongs to this offset.
    static std::optional<Bookmark> from(std::int64_t offset, std::string_view metadata);

    bool operator==(const Bookmark&) const = default;
};

}  // namespace s2s::kafka
