#pragma once

#include "console.hpp"

#include <s2s/error.hpp>
#include <s2s/options.hpp>

#include <chrono>
#include <optional>
#include <stop_token>

namespace s2s::cli {

/// Decides whether a failed transaction is tried again, and pauses before it is.
class Retry {
public:
    /// With no time given, nothing is retried before the first success, so that a wrong address shows at once.
    Retry(std::optional<std::chrono::milliseconds> retry_for, Console& console, std::stop_token stop);

    /// How long faults are waited out, once something has succeeded.
    [[nodiscard]] std::chrono::milliseconds patience() const noexcept { return patience_; }

    void succeeded() noexcept;

    /// False if the fault will not pass, has lasted too long, or the command was asked to stop.
    [[nodiscard]] bool pause_after(const Error& error);

private:
    using Clock = std::chrono::steady_clock;

    std::chrono::milliseconds patience_;
    bool is_enabled_;
    Console& console_;
    std::stop_token stop_;
    std::optional<Clock::time_point> failing_since_;
};

}  // namespace s2s::cli
