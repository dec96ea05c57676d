#pragma once

#include <s2s/error.hpp>
#include <s2s/stream/executor.hpp>

#include <array>
#include <cstdint>
#include <optional>

namespace s2s::stream {

enum class End { source, sink };

/// Why data does not move.
struct Trouble {
    Error error;
    bool held = false;         ///< A record is the cause, and waiting will not help.
    std::optional<End> end{};  ///< Where the cause lies, if not with whoever reports it.
};

/// What a route has done, and how it is. It is for the runtime's executor.
///
/// `read` is always the sum of `delivered`, `dead_letters`, `filtered` and `in_flight`. A record that is given back to
/// its source stays in flight, and is not counted as read when it comes again.
struct Meter {
    static constexpr auto latency_bounds =
        std::to_array<Duration::rep>({5, 10, 25, 50, 100, 250, 500, 1000, 2500, 5000, 10'000, 30'000, 60'000});

    /// How the records of one delivery have ended.
    struct Ending {
        std::size_t records = 0;
        std::size_t given_back = 0;
        std::size_t diverted = 0;
        std::uint64_t bytes = 0;
        Duration took{};
    };

    void take(std::size_t records);
    void end(const Ending& ending);
    void drop(std::size_t records);

    [[nodiscard]] std::uint64_t in_flight() const noexcept { return in_hand + given_back; }

    std::uint64_t read = 0;
    std::uint64_t delivered = 0;
    std::uint64_t dead_letters = 0;
    std::uint64_t filtered = 0;
    std::uint64_t in_hand = 0;
    std::uint64_t given_back = 0;
    std::uint64_t bytes = 0;
    std::uint64_t retries = 0;
    std::uint64_t new_fields = 0;  ///< Records with a field that `validate` does not know.
    std::uint64_t repeats = 0;     ///< Among the delivered, those that a ledger knew already.
    /// Records by the first bound that their time is within. The last is for those within none.
    std::array<std::uint64_t, latency_bounds.size() + 1> latencies{};
    Duration latency_sum{};
    std::optional<Time> ledger_since{};  ///< When the oldest id that a ledger keeps was written.

    bool has_run = false;
    bool standing_by = false;
    std::optional<Trouble> trouble{};  ///< Its `end` is set.
};

}  // namespace s2s::stream
