#pragma once

#include <s2s/stream/executor.hpp>
#include <s2s/stream/unit_id.hpp>

#include <variant>
#include <vector>

// What a ledger's log is made of. Each note is a byte for the version, a byte for the kind, and then the members
// below in their order. Numbers take 8 bytes, big-endian, and a list runs to the end.

namespace s2s::stream {

/// Keeps a note far below any topic's limit.
inline constexpr std::size_t max_items_in_note = 4096;

/// Kind 0. Whoever reads its own has read all that earlier owners committed.
struct TakeoverNote {
    std::uint64_t nonce = 0;
    bool operator==(const TakeoverNote&) const = default;
};

/// Kind 1. These are delivered, and open. Earlier entries no longer speak for them.
struct EntryNote {
    std::uint64_t number = 0;
    Time time{};
    std::vector<UnitId> ids{};
    bool operator==(const EntryNote&) const = default;
};

/// Kind 2. The entries with these numbers are closed.
struct ClosingNote {
    std::vector<std::uint64_t> numbers{};
    bool operator==(const ClosingNote&) const = default;
};

using Note = std::variant<TakeoverNote, EntryNote, ClosingNote>;

std::string encode(const Note& note);

/// Throws `protocol_error`.
Note decode_note(std::string_view bytes);

}  // namespace s2s::stream
