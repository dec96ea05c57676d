#pragma once

#include <s2s/stream/executor.hpp>

#include "chunk.hpp"

#include <deque>

namespace s2s::kafka {

/// The sets of chunks that one partition has begun. It keeps offsets, and no content.
class Runs {
public:
    static constexpr std::size_t max_open = 100;

    /// A run that is whole, or that is no longer waited for.
    struct Ended {
        Run run;
        std::vector<std::int64_t> firsts;  ///< Its own, and those of the runs that it makes needless.
        bool needless = false;             ///< It is the start of a repeat, of a set that was whole before.
    };

    /// With `may_open` false, a chunk that belongs to no run is passed over.
    /// Gives whether the chunk has begun a run.
    bool add(const Chunk& chunk, std::int64_t offset, bool may_open = true);

    /// Ends the runs that have now had no chunk for `limit`.
    void wait(stream::Duration passed, stream::Duration limit);

    [[nodiscard]] bool has_ended() const noexcept { return !ended_.empty(); }
    Ended take_ended();

private:
    struct Open {
        Run run;
        stream::Duration idle{};
    };

    void complete(Run run);
    void give_up(const Run& run);
    [[nodiscard]] bool was_whole(const stream::UnitId& set) const;

    std::vector<Open> open_;
    std::deque<Ended> ended_;
    std::deque<stream::UnitId> lately_whole_;
};

}  // namespace s2s::kafka
