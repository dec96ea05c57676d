#include "api/streaming.hpp"

namespace s2s {

ReceiveTransaction::State::State(std::unique_ptr<core::Pull> started, const std::stop_token& stop)
    : pull{std::move(started), stop} {
    pull->read(arriving.callback());
}

void ReceiveTransaction::State::take_part() {
    core::check_may_block();
    if (failure) throw Error{*failure};
    try {
        auto arrived = arriving.wait();
        const auto piece = core::piece_of(part.batch);
        if (piece && piece->offset == 0) first_piece = std::move(part.batch);
        part = std::move(arrived);
    } catch (const Error& error) {
        failure = error;
        throw;
    }
    if (!part.last) pull->read(arriving.callback());
    next_index = 0;
}

void ReceiveTransaction::State::take_piece() {
    take_part();
    unread = part.batch[next_index++].content;
}

bool ReceiveTransaction::State::has_more_pieces() const noexcept {
    const auto piece = core::piece_of(part.batch);
    return piece && !piece->last;
}

ReceiveTransaction::ReceiveTransaction(std::unique_ptr<State> state) noexcept : state_{std::move(state)} {}
ReceiveTransaction::ReceiveTransaction(ReceiveTransaction&&) noexcept = default;
ReceiveTransaction& ReceiveTransaction::operator=(ReceiveTransaction&&) noexcept = default;
ReceiveTransaction::~ReceiveTransaction() = default;

std::optional<FlowFileHeader> ReceiveTransaction::next() {
    auto& state = *state_;
    while (state.has_more_pieces()) state.take_piece();
    state.unread = {};
    while (state.next_index == state.part.batch.size()) {
        state.at_end = state.part.last;
        if (state.at_end) return std::nullopt;
        state.take_part();
    }
    const auto flow_file = state.part.batch[state.next_index++];
    const auto piece = core::piece_of(state.part.batch);
    state.unread = flow_file.content;
    return FlowFileHeader{flow_file.attributes, piece ? piece->total : flow_file.content.size()};
}

std::string_view ReceiveTransaction::read() {
    auto& state = *state_;
    if (state.unread.empty() && state.has_more_pieces()) state.take_piece();
    return std::exchange(state.unread, {});
}

void ReceiveTransaction::commit() {
    auto& state = *state_;
    if (state.failure) throw Error{*state.failure};
    if (!state.at_end) {
        throw Error{ErrorCode::misuse, "NiFi commits a pull only as a whole. Call next until it gives nothing."};
    }
    core::wait_for<void>([&](auto done) { state.pull->commit(std::move(done)); });
}

void ReceiveTransaction::cancel() noexcept {
    if (state_) state_->pull->cancel();
}

}  // namespace s2s
