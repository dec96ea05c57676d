#include <s2s/stream/ack.hpp>

#include <algorithm>
#include <iterator>
#include <mutex>
#include <numeric>
#include <utility>

namespace s2s::stream {

Indices first_indices(std::size_t count) {
    Indices indices(count);
    std::iota(indices.begin(), indices.end(), 0);
    return indices;
}

void AckWatchers::take_over(AckWatchers& others) {
    for (auto& watcher : std::exchange(others.watchers_, {})) add(std::move(watcher));
}

void AckWatchers::tell(AckOutcome outcome) {
    for (const auto& watcher : std::exchange(watchers_, {})) watcher(outcome);
}

struct Ack::State {
    std::size_t records = 0;
    std::stop_token recall;
    Function<void(Settlement)> settled;
    std::mutex mutex;
    Settlement settlement;

    ~State() { settled(std::move(settlement)); }
};

Ack::Ack(std::size_t records, std::stop_token recall, Function<void(Settlement)> settled)
    : state_{std::make_shared<State>()} {
    state_->records = records;
    state_->recall = std::move(recall);
    state_->settled = std::move(settled);
}

Ack::~Ack() {
    if (state_) give_back(first_indices(state_->records));
}

Ack Ack::share() const {
    return Ack{state_};
}

std::size_t Ack::size() const noexcept {
    return state_->records;
}

const std::stop_token& Ack::recall() const noexcept {
    return state_->recall;
}

void Ack::settle(Function<void(AckOutcome)> watcher) {
    const auto state = std::move(state_);
    const std::scoped_lock lock{state->mutex};
    if (watcher) state->settlement.watchers.add(std::move(watcher));
}

void Ack::count_diverted(std::size_t records) const {
    const std::scoped_lock lock{state_->mutex};
    state_->settlement.diverted += records;
}

void Ack::give_back(const Indices& undelivered, std::optional<Rejection> rejection, AckWatchers watchers) {
    const auto state = std::move(state_);
    const std::scoped_lock lock{state->mutex};
    auto& settlement = state->settlement;
    settlement.watchers.take_over(watchers);
    Indices all;
    std::ranges::set_union(settlement.undelivered, undelivered, std::back_inserter(all));
    settlement.undelivered = std::move(all);
    if (rejection && (!settlement.rejection || rejection->index < settlement.rejection->index)) {
        settlement.rejection = std::move(rejection);
    }
}

}  // namespace s2s::stream
