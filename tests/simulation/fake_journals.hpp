#pragma once

#include "fake_topics.hpp"

namespace s2s::test {

/// Kafka's side of one route's ledger: a transactional id that fences, and a log whose committed end a reader may not
/// see for a while, as happens behind anyone's open transaction.
class FakeJournals {
public:
    FakeJournals(World& world, FakeTopics& topics) : world_{world}, topics_{topics}, group_{world} {}

    [[nodiscard]] std::unique_ptr<stream::JournalStore> store_for(Process& process, bool takes_dead_letters);

    /// The notes that a takeover would have to read.
    [[nodiscard]] std::size_t length() const noexcept { return log_.size(); }

private:
    friend class FakeJournal;
    friend class FakeStore;

    struct Logged {
        stream::StoredNote note;
        stream::Time visible;
    };

    World& world_;
    FakeTopics& topics_;
    Group group_;
    std::uint64_t epoch_ = 0;
    std::deque<Logged> log_;
    std::int64_t end_ = 0;
    stream::Time held_back_until_{};
};

}  // namespace s2s::test
