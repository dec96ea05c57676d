#pragma once

#include <s2s/callback.hpp>
#include <s2s/error.hpp>

#include <cstddef>
#include <memory>
#include <optional>
#include <stop_token>
#include <vector>

namespace s2s::stream {

/// Places in a batch, in rising order.
using Indices = std::vector<std::size_t>;

Indices first_indices(std::size_t count);

/// What came of telling the source's server to forget a batch.
enum class AckOutcome {
    proved,             ///< It has forgotten the batch.
    returned,           ///< It still has the batch, or some of it.
    unknown,            ///< It may have, so the batch may come again.
    checksum_mismatch,  ///< What was read is damaged, and a good copy will come.
};

/// The holders of an ack who wait for its outcome. If this is destroyed first, they hear `unknown`.
class AckWatchers {
public:
    AckWatchers() = default;
    AckWatchers(AckWatchers&&) noexcept = default;
    AckWatchers& operator=(AckWatchers&&) = delete;
    ~AckWatchers() { tell(AckOutcome::unknown); }

    void add(Function<void(AckOutcome)> watcher) { watchers_.push_back(std::move(watcher)); }
    void take_over(AckWatchers& others);
    void tell(AckOutcome outcome);

private:
    std::vector<Function<void(AckOutcome)>> watchers_;
};

/// A record that can never be delivered as it is.
struct Rejection {
    std::size_t index = 0;
    Error error;  ///< It names the record.
};

/// What a source learns about a batch, once all holders of its ack are done.
struct Settlement {
    Indices undelivered{};
    std::optional<Rejection> rejection{};  ///< The first, if any of those was rejected.
    AckWatchers watchers{};
    std::size_t diverted = 0;  ///< How many of the others became dead letters, or were skipped.
};

/// One holder's duty to say what became of a batch. Destroying it unsettled gives the whole batch back.
/// Holders may be on different threads.
class Ack {
public:
    /// `settled` runs once, on the thread of the last holder. The source uses `recall` to ask for the batch back.
    Ack(std::size_t records, std::stop_token recall, Function<void(Settlement)> settled);
    Ack(Ack&&) noexcept = default;
    Ack& operator=(Ack&&) = delete;
    ~Ack();

    /// One more holder. A record counts as delivered only if every holder says so.
    [[nodiscard]] Ack share() const;

    [[nodiscard]] bool is_shared_with(const Ack& other) const noexcept { return state_ == other.state_; }
    [[nodiscard]] std::size_t size() const noexcept;

    /// Once this is requested, start nothing more with the batch, and give back what is left of it.
    [[nodiscard]] const std::stop_token& recall() const noexcept;

    /// All that this holder made from the batch is durable. `watcher` runs once, on any thread.
    void settle(Function<void(AckOutcome)> watcher = {});

    void count_diverted(std::size_t records) const;

    /// As `settle`, but for these records.
    void give_back(const Indices& undelivered, std::optional<Rejection> rejection = {}, AckWatchers watchers = {});

private:
    struct State;
    explicit Ack(std::shared_ptr<State> state) noexcept : state_{std::move(state)} {}
    std::shared_ptr<State> state_;
};

}  // namespace s2s::stream
