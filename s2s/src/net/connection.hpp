#pragma once

#include "net/socket.hpp"

namespace s2s::core {

/// A socket, and the bytes that have been read from it but not yet parsed.
class Connection {
public:
    explicit Connection(std::unique_ptr<Socket> socket, std::size_t largest_buffer = 256U << 10U) noexcept
        : socket_{std::move(socket)}, largest_buffer_{largest_buffer} {}

    [[nodiscard]] Socket& socket() const noexcept { return *socket_; }

    /// Parsers take from its front. What they took stays valid until the next `fill`.
    [[nodiscard]] std::string_view& input() noexcept { return input_; }

    /// Adds to the input. Returns false at the end of the stream.
    Task<bool> fill(Time deadline);

    /// As `fill`, where the stream may not end.
    Task<void> require_more(Time deadline);

    /// Gives back what a transfer made the buffer grow by, if the input is short enough.
    void shrink();
    [[nodiscard]] std::size_t memory() const noexcept { return buffer_.size(); }

    /// Whether it is open, and the peer has said nothing that was not asked for.
    [[nodiscard]] bool usable() const { return input_.empty() && !socket_->has_input(); }

private:
    std::unique_ptr<Socket> socket_;
    std::size_t largest_buffer_;
    std::vector<char> buffer_;
    std::string_view input_;
    bool wants_more_room_ = true;
};

}  // namespace s2s::core
