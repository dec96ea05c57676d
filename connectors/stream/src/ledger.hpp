#pragma once

#include <s2s/stream/ledger_route.hpp>

#include "ledger_note.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <cstring>
#include <deque>
#include <map>

namespace s2s::stream {

/// The ids that are known to be delivered. Only committed notes change it, so reading the log gives it back.
class Ledger {
public:
    /// What keeps the ledger and its log within their limits. It rides on the next commit.
    struct Upkeep {
        std::vector<EntryNote> copies{};       ///< Open entries that keep the log from being trimmed.
        std::vector<std::uint64_t> expired{};  ///< Open entries to close without proof.
        std::size_t expired_ids = 0;
    };

    explicit Ledger(const LedgerRules& rules) : rules_{rules} {}

    [[nodiscard]] bool contains(const UnitId& id) const { return entry_of_.contains(id); }
    [[nodiscard]] std::size_t size() const noexcept { return entry_of_.size(); }
    [[nodiscard]] std::uint64_t new_number() noexcept { return ++last_number_; }

    void apply(Note note, std::int64_t position);
    [[nodiscard]] Upkeep upkeep(Time now) const;

    /// When the oldest id was written.
    [[nodiscard]] std::optional<Time> since() const;

    /// No note before this position is needed any more.
    [[nodiscard]] std::int64_t start() const noexcept { return start_; }

private:
    struct Entry {
        EntryNote note;
        std::int64_t position = 0;
        std::size_t own_ids = 0;  ///< Those that no later entry has too.
        bool open = true;

        [[nodiscard]] std::size_t weight() const noexcept;
    };

    /// An id is a digest already.
    struct FirstBytes {
        std::size_t operator()(const UnitId& id) const noexcept {
            std::size_t first = 0;
            std::memcpy(&first, id.data(), sizeof first);
            return first;
        }
    };

    Entry& add(EntryNote note, std::int64_t position);
    void close(Entry& entry);
    void forget_oldest();
    [[nodiscard]] EntryNote copy_of(const Entry& entry) const;

    LedgerRules rules_;
    std::deque<Entry> log_;
    boost::unordered_flat_map<UnitId, Entry*, FirstBytes> entry_of_;
    std::map<std::uint64_t, Entry*> open_;  ///< By number, and so by age.
    std::size_t open_weight_ = 0;
    std::size_t closed_weight_ = 0;
    std::uint64_t last_number_ = 0;
    std::int64_t start_ = 0;
};

}  // namespace s2s::stream
