#pragma once

#include <s2s/options.hpp>

#include "async/loop.hpp"

#include <algorithm>

namespace s2s::core {

/// NiFi flushes each FlowFile of a RAW pull alone. This tells how long the reader can let them gather without being
/// much late for the last.
class PullPace {
public:
    PullPace() = default;
    PullPace(const BatchLimits& limits, Time began) noexcept : limits_{limits}, began_{began} {}

    void add(std::size_t bytes, bool ends_packet) noexcept {
        bytes_ += bytes;
        packets_ += ends_packet ? 1 : 0;
    }

    [[nodiscard]] Clock::duration pause(Time now) const noexcept {
        using namespace std::chrono_literals;
        constexpr std::uint64_t enough_to_judge = 3;
        constexpr Clock::duration shortest = 60us;
        constexpr Clock::duration longest = 3ms;
        if (packets_ < enough_to_judge && bytes_ < limits_.size / 8) return {};
        // NiFi's queue may run out before a limit is reached, so no pause is longer than the pull has taken.
        const auto taken = now - began_;
        // A FlowFile that goes past the limit of size has an end that cannot be foreseen.
        const auto done =
            bytes_ > limits_.size ? 0 : std::max(share(packets_, limits_.count), share(bytes_, limits_.size));
        const auto of_taken = done > 0 ? std::min(1.0, 0.7 * (1 - done) / done) : 1.0;
        const auto pause = std::min(std::chrono::duration_cast<Clock::duration>(taken * of_taken), longest);
        return pause < shortest ? Clock::duration{} : pause;
    }

private:
    static double share(std::uint64_t part, std::uint64_t whole) noexcept {
        return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
    }

    BatchLimits limits_;
    Time began_;
    std::uint64_t packets_ = 0;
    std::uint64_t bytes_ = 0;
};

}  // namespace s2s::core
