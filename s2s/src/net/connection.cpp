#include "net/connection.hpp"

#include <s2s/core/units.hpp>

#include "wire/messages.hpp"

#include <algorithm>
#include <cstring>

namespace s2s::core {
namespace {

// The buffer grows only on a connection that fills it, so one that polls an empty port stays small.
constexpr std::size_t smallest_buffer = 4U << 10U;

}  // namespace

Task<bool> Connection::fill(Time deadline) {
    const auto kept = input_.size();
    if (kept == largest_buffer_) throw_protocol_error("a message of over " + format_size(largest_buffer_));
    if (kept > 0) std::memmove(buffer_.data(), input_.data(), kept);
    if (wants_more_room_) buffer_.resize(std::clamp(4 * buffer_.size(), smallest_buffer, largest_buffer_));
    input_ = {buffer_.data(), kept};
    const auto room = std::span{buffer_}.subspan(kept);
    const auto size = co_await socket_->read_some(room, deadline);
    wants_more_room_ = size == room.size();
    input_ = {buffer_.data(), kept + size};
    co_return size > 0;
}

void Connection::shrink() {
    wants_more_room_ = buffer_.empty() || input_.size() >= smallest_buffer;
    if (wants_more_room_ || buffer_.size() == smallest_buffer) return;
    std::vector<char> smaller(smallest_buffer);
    std::ranges::copy(input_, smaller.begin());
    buffer_ = std::move(smaller);
    input_ = {buffer_.data(), input_.size()};
}

Task<void> Connection::require_more(Time deadline) {
    const bool open = co_await fill(deadline);
    if (!open) throw socket_->closed();
}

}  // namespace s2s::core
