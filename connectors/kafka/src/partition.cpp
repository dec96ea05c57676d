#include "partition.hpp"

#include <s2s/core/pieces.hpp>

#include <numeric>

namespace s2s::kafka {
namespace {

/// A lane costs NiFi a connection, so partitions share a few.
constexpr std::uint32_t lane_count = 16;

/// Every bridge must compute this alike, as the lane decides on NiFi's node.
stream::Lane lane_of(std::string_view topic, std::int32_t partition) {
    const auto first = std::accumulate(topic.begin(), topic.end(), 0U, [](std::uint32_t sum, char letter) {
        return sum + static_cast<unsigned char>(letter);
    });
    return {.name = std::to_string((first + static_cast<std::uint32_t>(partition)) % lane_count), .strict = true};
}

}  // namespace

Partition::Partition(std::string topic, std::int32_t number, core::Account memory)
    : topic_{std::move(topic)}, number_{number}, memory_{std::move(memory)}, reservation_{memory_.reserve(0)} {}

void Partition::add(const Record& record, FlowFileMaker& maker) {
    if (recall_.stop_requested()) return;
    maker.append(record, filling_);
    offsets_.push_back(record.offset);
    reservation_.resize(core::memory_of(filling_));
}

stream::Delivery Partition::cut(Function<void(std::uint64_t, stream::Settlement)> settled) {
    const auto serial = first_serial_ + under_way_.size();
    under_way_.push_back({std::exchange(offsets_, {})});
    auto records = stream::share(std::exchange(filling_, {}), memory_);
    reservation_.resize(0);
    stream::Ack ack{records->size(), recall_.get_token(), [serial, settled = std::move(settled)](auto settlement) {
                        settled(serial, std::move(settlement));
                    }};
    return {std::move(records), std::move(ack), lane_of(topic_, number_)};
}

void Partition::settle(std::uint64_t serial, stream::Settlement settlement) {
    under_way_.at(serial - first_serial_).settlement.emplace(std::move(settlement));
    for (; !under_way_.empty() && under_way_.front().settlement; under_way_.pop_front(), ++first_serial_) {
        const auto& offsets = under_way_.front().offsets;
        auto& [undelivered, rejection, watchers] = *under_way_.front().settlement;
        if (!first_given_back_ && undelivered.empty()) {
            delivered_to_ = offsets.back() + 1;
            await_next_commit_.take_over(watchers);
            continue;
        }
        watchers.tell(stream::AckOutcome::returned);
        if (first_given_back_) continue;
        first_given_back_ = offsets.at(undelivered.front());
        if (undelivered.front() > 0) delivered_to_ = first_given_back_;
        recall();
    }
}

void Partition::recall() {
    recall_.request_stop();
    filling_ = {};
    offsets_.clear();
    reservation_.resize(0);
}

std::optional<std::int64_t> Partition::rewind_due() const noexcept {
    return under_way_.empty() ? first_given_back_ : std::nullopt;
}

void Partition::rewound() {
    first_given_back_.reset();
    recall_ = {};
}

std::int64_t Partition::begin_commit() {
    committing_ = delivered_to_;
    await_this_commit_.take_over(await_next_commit_);
    return committing_.value();
}

void Partition::end_commit() {
    committed_ = committing_;
    await_this_commit_.tell(stream::AckOutcome::proved);
}

}  // namespace s2s::kafka
