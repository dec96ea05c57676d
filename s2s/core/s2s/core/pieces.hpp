#pragma once

#include <s2s/batch.hpp>

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

// Content longer than `piece_size` travels as pieces. A piece is a batch with one FlowFile that has all its
// attributes and one run of its content. The pieces of a FlowFile follow each other in order.

namespace s2s::core {

/// Pulled pieces are cut at multiples of this, and pulled batches end near it.
inline constexpr std::size_t piece_size = 1U << 20U;

struct Piece {
    std::uint64_t offset = 0;  ///< Where this run starts in the content.
    std::uint64_t total = 0;   ///< The size of the whole content.
    bool last = false;
};

/// Nothing, for a batch of whole FlowFiles.
std::optional<Piece> piece_of(const Batch& batch) noexcept;

Batch make_piece(std::span<const AttributeView> attributes, std::uint64_t total, std::uint64_t offset,
                 std::string_view run);

/// The heap that a batch occupies.
std::size_t memory_of(const Batch& batch) noexcept;

}  // namespace s2s::core
