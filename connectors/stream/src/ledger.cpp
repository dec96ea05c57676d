#include "ledger.hpp"

#include <algorithm>

namespace s2s::stream {
namespace {

/// What an entry costs beside its ids, in ids. Without it, many small commits would outgrow the limits.
constexpr std::size_t entry_overhead = 4;
/// More than one commit can add, so that trimming keeps up.
constexpr std::size_t max_copied_at_once = 250'000;

}  // namespace

std::size_t Ledger::Entry::weight() const noexcept {
    return note.ids.size() + entry_overhead;
}

void Ledger::apply(Note note, std::int64_t position) {
    if (auto* entry = std::get_if<EntryNote>(&note)) {
        auto& added = add(std::move(*entry), position);
        if (!rules_.proofs) close(added);
    } else if (const auto* closing = std::get_if<ClosingNote>(&note)) {
        for (const auto number : closing->numbers) {
            if (const auto found = open_.find(number); found != open_.end()) close(*found->second);
        }
    } else {
        close(add({}, position));
    }
    while (closed_weight_ > rules_.closed_ids && !log_.front().open) forget_oldest();
    start_ = log_.empty() ? position : log_.front().position;
}

Ledger::Entry& Ledger::add(EntryNote note, std::int64_t position) {
    auto& entry = log_.emplace_back(Entry{std::move(note), position});
    for (const auto& id : entry.note.ids) {
        auto* before = std::exchange(entry_of_[id], &entry);
        if (before == &entry) continue;
        ++entry.own_ids;
        if (before != nullptr && --before->own_ids == 0) close(*before);
    }
    open_[entry.note.number] = &entry;
    open_weight_ += entry.weight();
    last_number_ = std::max(last_number_, entry.note.number);
    return entry;
}

void Ledger::close(Entry& entry) {
    if (!std::exchange(entry.open, false)) return;
    open_.erase(entry.note.number);
    open_weight_ -= entry.weight();
    closed_weight_ += entry.weight();
}

void Ledger::forget_oldest() {
    const auto& entry = log_.front();
    for (const auto& id : entry.note.ids) {
        const auto found = entry_of_.find(id);
        if (found != entry_of_.end() && found->second == &entry) entry_of_.erase(found);
    }
    closed_weight_ -= entry.weight();
    log_.pop_front();
}

std::optional<Time> Ledger::since() const {
    const auto oldest = std::ranges::find_if(log_, [](const Entry& entry) { return !entry.note.ids.empty(); });
    return oldest == log_.end() ? std::nullopt : std::optional{oldest->note.time};
}

Ledger::Upkeep Ledger::upkeep(Time now) const {
    Upkeep upkeep;
    const auto expire = [&](const Entry& entry) {
        upkeep.expired.push_back(entry.note.number);
        upkeep.expired_ids += entry.own_ids;
    };
    auto open_weight = open_weight_;
    for (auto oldest = open_.begin(); open_weight > rules_.open_ids; ++oldest) {
        expire(*oldest->second);
        open_weight -= oldest->second->weight();
    }
    if (!upkeep.expired.empty()) return upkeep;

    // Age counts only for an entry that is in the way, so a long outage alone expires nothing.
    auto closed_weight = closed_weight_;
    std::size_t copied = 0;
    for (auto entry = log_.begin(); closed_weight > rules_.closed_ids && copied < max_copied_at_once; ++entry) {
        if (!entry->open) {
            closed_weight -= entry->weight();
        } else if (now - entry->note.time > rules_.open_time) {
            expire(*entry);
        } else {
            upkeep.copies.push_back(copy_of(*entry));
            copied += entry->weight();
        }
    }
    return upkeep;
}

EntryNote Ledger::copy_of(const Entry& entry) const {
    EntryNote copy{entry.note.number, entry.note.time};
    std::ranges::copy_if(entry.note.ids, std::back_inserter(copy.ids),
                         [&](const UnitId& id) { return entry_of_.at(id) == &entry; });
    return copy;
}

}  // namespace s2s::stream
