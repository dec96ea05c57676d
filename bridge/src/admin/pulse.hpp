#pragma once

#include "admin/status.hpp"

#include <deque>

namespace s2s::bridge {

/// A route's recent rate, and whether that is like its past.
class Pulse {
public:
    static constexpr stream::Duration interval{2000};

    /// Once in each interval. `total` only grows.
    void sample(std::uint64_t total);

    [[nodiscard]] std::vector<double> rates() const;
    [[nodiscard]] stream::Duration quiet_for() const noexcept { return quiet_for_; }

    /// `surge` or `slump`, if the last minutes are far from most of the hour before.
    [[nodiscard]] Flag stray() const noexcept { return stray_; }

private:
    [[nodiscard]] Flag judge() const;

    std::uint64_t total_ = 0;
    std::deque<std::uint64_t> samples_;
    stream::Duration quiet_for_{};
    std::deque<std::uint64_t> minutes_;
    std::uint64_t this_minute_ = 0;
    stream::Duration into_minute_{};
    Flag stray_ = Flag::none;
};

}  // namespace s2s::bridge
