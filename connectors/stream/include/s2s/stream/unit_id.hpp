#pragma once

#include <s2s/core/pieces.hpp>
#include <s2s/flow_file.hpp>

#include <array>
#include <cstdint>
#include <optional>
#include <string>

// Ids are stored, in ledgers and dead letters. A change to how they are computed needs a new version of both.

namespace s2s::stream {

/// Stands for a record, or one piece of it, whenever it comes again. The same `uuid` with other data has another id,
/// so a damaged copy cannot stand in for the good one. The order of attributes does not count.
using UnitId = std::array<std::uint8_t, 16>;

UnitId unit_id(const FlowFileView& record, const std::optional<core::Piece>& piece);

/// The same for all pieces of a record. For a whole record it is the `unit_id`.
UnitId record_id(const FlowFileView& record, const std::optional<core::Piece>& piece);

/// Of a run of bytes that belongs to `whole`.
UnitId part_id(const UnitId& whole, std::uint64_t offset, std::string_view run);

std::string to_hex(const UnitId& id);
std::optional<UnitId> unit_id_from(std::string_view hex);

}  // namespace s2s::stream
