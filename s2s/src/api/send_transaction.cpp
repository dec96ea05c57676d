#include <s2s/core/sendable.hpp>

#include "api/streaming.hpp"
#include "data/batch_access.hpp"

namespace s2s {

using core::BatchAccess;
using core::piece_size;

void SendTransaction::State::check_open() const {
    core::check_may_block();
    if (ended) throw Error{*ended};
}

void SendTransaction::State::hand_over() {
    try {
        if (leaving) leaving.wait();
    } catch (const Error& error) {
        ended = error;
        throw;
    }
    if (!push) push = lane->begin();
    push->write(std::make_shared<const Batch>(std::move(filling)), leaving.callback());
}

void SendTransaction::State::begin_piece() {
    filling.reserve(BatchAccess::header_size(attribute_views) + std::min<std::uint64_t>(missing, piece_size));
    BatchAccess::add(filling, attribute_views, size, {});
    BatchAccess::set_content_offset(filling, size - missing);
}

SendTransaction::SendTransaction(std::unique_ptr<State> state) noexcept : state_{std::move(state)} {}
SendTransaction::SendTransaction(SendTransaction&&) noexcept = default;
SendTransaction& SendTransaction::operator=(SendTransaction&&) noexcept = default;
SendTransaction::~SendTransaction() = default;

void SendTransaction::add(const FlowFile& flow_file) {
    begin(flow_file.attributes, flow_file.content.size());
    write(flow_file.content);
}

void SendTransaction::begin(const Attributes& attributes, std::uint64_t size) {
    auto& state = *state_;
    state.check_open();
    if (state.missing > 0) throw Error{ErrorCode::misuse, "The FlowFile before has less content than its size says."};
    if (size > std::uint64_t{std::numeric_limits<std::int64_t>::max()}) {
        throw Error{ErrorCode::too_large, "A FlowFile's size must fit 63 bits."};
    }
    state.attribute_views.assign(attributes.begin(), attributes.end());
    if (const auto why = core::why_unsendable(state.attribute_views)) {
        throw Error{ErrorCode::bad_record, "This FlowFile cannot be sent: " + *why + "."};
    }
    if (!state.filling.empty() && state.filling.bytes() + size > piece_size) state.hand_over();
    state.size = state.missing = size;
    if (size <= piece_size) return BatchAccess::add(state.filling, state.attribute_views, size, {});
    state.attributes = attributes;
    state.attribute_views.assign(state.attributes.begin(), state.attributes.end());
}

void SendTransaction::write(std::string_view content) {
    auto& state = *state_;
    state.check_open();
    if (content.size() > state.missing) {
        throw Error{ErrorCode::misuse, "A FlowFile has more content than its size says, or begin was not called."};
    }
    const bool in_pieces = state.size > piece_size;
    while (!content.empty()) {
        if (in_pieces && state.filling.empty()) state.begin_piece();
        const auto run = content.substr(0, in_pieces ? BatchAccess::room(state.filling) : content.size());
        BatchAccess::append(state.filling, run);
        content.remove_prefix(run.size());
        state.missing -= run.size();
        if (in_pieces && BatchAccess::room(state.filling) == 0) state.hand_over();
    }
}

SendResult SendTransaction::commit() {
    auto& state = *state_;
    state.check_open();
    if (state.missing > 0) throw Error{ErrorCode::misuse, "The last FlowFile has less content than its size says."};
    if (state.push && !state.filling.empty()) state.hand_over();
    state.ended = Error{ErrorCode::misuse, "This transaction has ended. Begin another."};
    return core::wait_for<SendResult>([&](auto done) {
        if (state.push) return state.push->commit(std::move(done));
        // All of it is at hand, so it can be tried on another connection or node.
        state.lane->send(std::make_shared<const Batch>(std::move(state.filling)), std::move(done));
    });
}

void SendTransaction::cancel() noexcept {
    if (state_) state_->lane->cancel();
}

}  // namespace s2s
