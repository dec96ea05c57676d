#include "api/received_batch.hpp"

namespace s2s {

using core::Part;

ReceivedBatch ReceivedBatch::State::wait(std::shared_ptr<State> state) {
    ReceivedBatch batch;
    batch.flow_files_ = core::wait_for<Part>([&](auto done) { state->pull->read(std::move(done)); }).batch;
    batch.state_ = std::move(state);
    return batch;
}

void ReceivedBatch::State::read(std::shared_ptr<State> state, Callback<ReceivedBatch> done) {
    state->pull->read([state, done = std::move(done)](Result<Part> part) mutable {
        if (!part) {
            state.reset();
            return done(part.error());
        }
        ReceivedBatch batch;
        batch.flow_files_ = std::move(part.value().batch);
        batch.state_ = std::move(state);
        done(std::move(batch));
    });
}

ReceivedBatch::ReceivedBatch() noexcept = default;
ReceivedBatch::ReceivedBatch(ReceivedBatch&&) noexcept = default;
ReceivedBatch& ReceivedBatch::operator=(ReceivedBatch&&) noexcept = default;
ReceivedBatch::~ReceivedBatch() = default;

namespace {

Error unreceived() {
    return {ErrorCode::misuse, "This batch did not come from receive, or has been moved from."};
}

}  // namespace

void ReceivedBatch::commit() {
    if (!state_) throw unreceived();
    core::wait_for<void>([&](auto done) { state_->pull->commit(std::move(done)); });
}

void ReceivedBatch::async_commit(Callback<void> done) {
    if (!state_) return done(unreceived());
    // The callback may destroy this batch before the call returns.
    const auto state = state_;
    state->pull->commit([held = state, done = std::move(done)](Result<void> result) mutable {
        held.reset();
        done(std::move(result));
    });
}

ReceivedBatch ReceivedBatch::commit_and_receive() {
    if (!state_) throw unreceived();
    std::shared_ptr<State> next;
    core::wait_for<void>([&](auto done) {
        next = std::make_shared<State>(state_->pull->commit_and_pull(std::move(done)), state_->stop);
    });
    try {
        return State::wait(std::move(next));
    } catch (const Error& error) {
        throw Error{error.code(), error.what(), Outcome::committed};
    }
}

void ReceivedBatch::cancel() noexcept {
    if (state_) state_->pull->cancel();
}

}  // namespace s2s
