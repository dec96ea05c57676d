#include "ledger_note.hpp"

#include "numbers.hpp"

#include <cstring>

namespace s2s::stream {
namespace {

constexpr std::uint64_t version = 1;
constexpr std::size_t id_size = sizeof(UnitId);

[[noreturn]] void throw_unreadable() {
    throw Error{ErrorCode::protocol_error,
                "The route's ledger has a record that this release cannot read. Run the release that wrote it. If "
                "something else has written there, stop the route cleanly and delete the ledger's records."};
}

std::uint64_t next_number(std::string_view& bytes, std::size_t width = 8) {
    const auto number = take_number(bytes, width);
    if (!number) throw_unreadable();
    return *number;
}

EntryNote decode_entry(std::string_view bytes) {
    EntryNote entry;
    entry.number = next_number(bytes);
    const auto milliseconds = next_number(bytes);
    if (milliseconds > INT64_MAX || bytes.empty() || bytes.size() % id_size != 0) throw_unreadable();
    entry.time = Time{Duration{milliseconds}};
    entry.ids.resize(bytes.size() / id_size);
    std::memcpy(entry.ids.data(), bytes.data(), bytes.size());
    return entry;
}

}  // namespace

std::string encode(const Note& note) {
    std::string bytes;
    append_number(bytes, version, 1);
    append_number(bytes, note.index(), 1);
    if (const auto* takeover = std::get_if<TakeoverNote>(&note)) {
        append_number(bytes, takeover->nonce);
    } else if (const auto* entry = std::get_if<EntryNote>(&note)) {
        append_number(bytes, entry->number);
        append_number(bytes, entry->time.time_since_epoch().count());
        bytes.append(reinterpret_cast<const char*>(entry->ids.data()), entry->ids.size() * id_size);
    } else {
        for (const auto number : std::get<ClosingNote>(note).numbers) append_number(bytes, number);
    }
    return bytes;
}

Note decode_note(std::string_view bytes) {
    if (next_number(bytes, 1) != version) throw_unreadable();
    const auto kind = next_number(bytes, 1);
    if (kind == 0 && bytes.size() == 8) return TakeoverNote{next_number(bytes)};
    if (kind == 1) return decode_entry(bytes);
    if (kind != 2) throw_unreadable();
    ClosingNote closing;
    while (!bytes.empty()) closing.numbers.push_back(next_number(bytes));
    return closing;
}

}  // namespace s2s::stream
