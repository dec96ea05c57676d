#include "server/output_port.hpp"

#include <ranges>

namespace s2s::core {

using namespace std::chrono_literals;

void OutputPort::offer(std::string lane, SharedBatch batch, Function<void(std::size_t)> done) {
    const auto offer =
        std::make_shared<Offer>(Offer{next_number_++, std::move(lane), std::move(batch), std::move(done)});
    offers_.emplace(offer->number, offer);
    waiting_.insert({offer, 0, offer->batch->size()});
    more_.notify();
}

void OutputPort::end(Offer& offer) {
    const auto kept_alive = offers_.extract(offer.number);
    std::exchange(offer.done, {})(offer.committed);
}

void OutputPort::withdraw(const std::string& lane) {
    std::erase_if(waiting_, [&](const Span& span) { return span.offer->lane == lane; });
    for (auto next = offers_.begin(); next != offers_.end();) {
        if (auto& offer = *(next++)->second; offer.lane == lane) end(offer);
    }
}

void OutputPort::close() {
    set_state(PortState::stopped);
    waiting_.clear();
    while (!offers_.empty()) end(*offers_.begin()->second);
}

std::size_t OutputPort::queued() const noexcept {
    std::size_t count = 0;
    for (const auto& offer : offers_ | std::views::values) count += offer->batch->size() - offer->committed;
    return count;
}

Handout::Handout(std::shared_ptr<OutputPort> port) : port_{std::move(port)} {}

Handout::~Handout() {
    for (auto& span : spans_) {
        if (span.offer->done) port_->waiting_.insert(std::move(span));
    }
    if (!spans_.empty()) release_lanes();
}

void Handout::release_lanes() {
    for (const auto& lane : std::exchange(lanes_, {})) port_->held_lanes_.erase(lane);
    port_->more_.notify();
}

bool Handout::take(const BatchLimits& limits) {
    auto& waiting = port_->waiting_;
    std::uint64_t size = 0;
    const auto has_room = [&] { return count_ < limits.count && size < limits.size; };
    for (auto next = waiting.begin(); next != waiting.end() && has_room();) {
        const auto& lane = next->offer->lane;
        if (!lane.empty() && !lanes_.contains(lane)) {
            if (!port_->held_lanes_.insert(lane).second) {
                ++next;
                continue;
            }
            lanes_.insert(lane);
        }
        auto rest = std::move(waiting.extract(next++).value());
        const auto first = rest.first;
        for (; rest.first < rest.end && has_room(); ++count_) size += (*rest.offer->batch)[rest.first++].content.size();
        spans_.push_back({rest.offer, first, rest.first});
        if (rest.first < rest.end) waiting.insert(std::move(rest));
    }
    return count_ > 0;
}

Task<bool> Handout::take_when_offered(BatchLimits limits) {
    while (!take(limits)) co_await port_->more_.wait();
    co_return true;
}

Task<bool> Handout::take_soon(BatchLimits limits) {
    port_->check_running();
    if (!take(limits) && Clock::now() < port_->last_commit_ + 1s) {
        co_await attempt(guarded(take_when_offered(limits), time_out_after(100ms, {})));
    }
    co_return count_ > 0;
}

bool Handout::start_next(PacketWriter& writer) {
    if (started_ == spans_.size()) return false;
    const auto& span = spans_[started_++];
    writer.start(*span.offer->batch, span.first, span.end);
    return true;
}

std::vector<FlowFile> Handout::copies() const {
    std::vector<FlowFile> flow_files;
    for (const auto& [offer, first, end] : spans_) {
        for (auto index = first; index < end; ++index) flow_files.push_back((*offer->batch)[index].to_owned());
    }
    return flow_files;
}

void Handout::commit() {
    for (const auto& [offer, first, end] : std::exchange(spans_, {})) {
        offer->committed += end - first;
        if (offer->done && offer->committed == offer->batch->size()) port_->end(*offer);
    }
    port_->last_commit_ = Clock::now();
    release_lanes();
}

}  // namespace s2s::core
