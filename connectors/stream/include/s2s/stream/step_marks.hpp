#pragma once

#include <s2s/stream/unit_id.hpp>

#include <vector>

// What steps tell the rest of a route about a record, in its attributes.

namespace s2s::stream {

/// A record's place in the FlowFile that it was split from, counted from 1.
inline constexpr std::string_view row_attribute = "s2s.row";

/// On a route with steps, attributes that begin so never come from the source and never reach a server. A field that
/// the sink needs is under this and its path.
inline constexpr std::string_view step_prefix = "s2s.step.";

/// An encoded `Rows`. Steps may make something else of a record each time, so a ledger goes by where it came from.
inline constexpr std::string_view rows_attribute = "s2s.step.rows";

/// For a piece: the `record_id` of its FlowFile before the steps, in hex.
inline constexpr std::string_view whole_attribute = "s2s.step.whole";

/// The record's own row, which is `last`, and the dropped rows just before it.
struct Rows {
    using Encoded = std::array<char, sizeof(UnitId) + 2 * sizeof(std::uint64_t)>;

    UnitId base{};  ///< Of the FlowFile, or of as much of it as had been read.
    std::uint64_t first = 0;
    std::uint64_t last = 0;

    [[nodiscard]] Encoded encode() const noexcept;
    static std::optional<Rows> decode(std::string_view bytes) noexcept;
};

/// Adds the rows to the last of these runs if they follow it, and otherwise as a new one.
void extend(std::vector<Rows>& runs, const Rows& rows);

// A ledger would overflow with an id for each row of a large FlowFile. So rows are noted in aligned blocks of 1, 4, 16
// and so on up to 4096, and a row is known if any of its blocks is. These ids are stored.

inline constexpr unsigned block_levels = 7;

UnitId block_id(const UnitId& base, std::uint64_t row, unsigned level) noexcept;

/// Adds the fewest blocks that cover just these rows.
void append_blocks(const Rows& rows, std::vector<UnitId>& ids);

}  // namespace s2s::stream
