#pragma once

#include <s2s/batch.hpp>
#include <s2s/core/budget.hpp>

#include <optional>
#include <string>

namespace s2s::nifi {

/// Puts together the pieces of each FlowFile that a sink wants whole.
class Joiner {
public:
    Joiner(std::size_t max_whole_size, core::Account memory) noexcept
        : max_whole_size_{max_whole_size}, memory_{std::move(memory)} {}

    /// What can be passed on, which is empty while a FlowFile lacks pieces.
    Batch add(Batch batch);

    /// If so, the memory for all of the FlowFile is reserved, and the rest must be read without waiting for room.
    [[nodiscard]] bool is_joining() const noexcept { return reservation_.size() > 0; }

private:
    std::size_t max_whole_size_;
    core::Account memory_;
    core::Reservation reservation_;
    std::string content_;
};

}  // namespace s2s::nifi
