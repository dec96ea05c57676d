#pragma once

#include <s2s/core/pieces.hpp>
#include <s2s/core/site.hpp>
#include <s2s/transactions.hpp>

#include "api/blocking.hpp"

namespace s2s {

/// One batch is filled while the one before it leaves.
struct [[gnu::visibility("hidden")]] SendTransaction::State {
    State(std::unique_ptr<core::Lane> opened, const std::stop_token& stop) : lane{std::move(opened), stop} {}

    void check_open() const;
    void hand_over();
    void begin_piece();

    core::Stoppable<core::Lane> lane;
    std::unique_ptr<core::Push> push;
    core::Pending<void> leaving;
    Batch filling;
    std::vector<AttributeView> attribute_views;
    Attributes attributes;  ///< Those of a FlowFile in pieces, as each piece repeats them.
    std::uint64_t size = 0;
    std::uint64_t missing = 0;
    std::optional<Error> ended;
};

/// One part is read while the caller works on the one before it.
struct [[gnu::visibility("hidden")]] ReceiveTransaction::State {
    State(std::unique_ptr<core::Pull> started, const std::stop_token& stop);

    void take_part();
    void take_piece();
    [[nodiscard]] bool has_more_pieces() const noexcept;

    core::Stoppable<core::Pull> pull;
    core::Pending<core::Part> arriving;
    core::Part part;
    Batch first_piece;  ///< Keeps the attributes valid while later pieces come and go.
    std::size_t next_index = 0;
    std::string_view unread;
    bool at_end = false;
    std::optional<Error> failure;
};

}  // namespace s2s
