#pragma once

#include <s2s/core/pieces.hpp>
#include <s2s/stream/journal.hpp>

#include "world.hpp"

#include <map>

namespace s2s::test {

/// A record, or one piece of it, in a topic.
struct Unit {
    stream::Destination destination{};
    std::string name;  ///< Its `uuid`, or the id in its notice.
    std::uint64_t offset = 0;
    std::string bytes;

    auto operator<=>(const Unit&) const = default;
};

/// The topics for a route's records and dead letters, as a reader of committed records sees them.
/// A record's attribute "fate" can be "rejected", for one that the producer turns down, or "refused", for one with
/// which a broker fails a whole batch.
class FakeTopics {
public:
    explicit FakeTopics(World& world) : world_{world} {}

    struct Sifted {
        std::vector<Unit> units{};
        stream::Answer answer{};
        bool refused = false;
    };

    /// What a producer makes of a write, before a broker has seen it. It sets `stopped` as a writer must.
    Sifted sift(const stream::Output& output, bool& stopped);

    void append(const std::vector<Unit>& units);
    [[nodiscard]] std::unique_ptr<stream::Sink> sink(Process& process, stream::Destination destination);

    /// Whether all of the content is there, as a record or in a letter.
    [[nodiscard]] bool has(stream::Destination destination, const std::string& name, std::string_view content) const;

    std::map<Unit, std::size_t> copies;

private:
    World& world_;
};

inline Error refusal() {
    return {ErrorCode::bad_record, "refused"};
}

}  // namespace s2s::test
