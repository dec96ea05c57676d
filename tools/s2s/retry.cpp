#include "retry.hpp"

#include <s2s/core/units.hpp>

#include <algorithm>
#include <condition_variable>
#include <mutex>

namespace s2s::cli {

using namespace std::chrono_literals;

Retry::Retry(std::optional<std::chrono::milliseconds> retry_for, Console& console, std::stop_token stop)
    : patience_{retry_for.value_or(SenderOptions{}.retry_for)},
      is_enabled_{retry_for.has_value()},
      console_{console},
      stop_{std::move(stop)} {}

void Retry::succeeded() noexcept {
    is_enabled_ = true;
    failing_since_.reset();
}

bool Retry::pause_after(const Error& error) {
    if (!is_enabled_ || !error.transient() || patience_ == 0ms) return false;
    if (!failing_since_) {
        failing_since_ = Clock::now();
        console_.log(LogLevel::warning,
                     std::string{error.what()} + " Trying again for " + core::format_duration(patience_) + ".");
    }
    const auto failing_for = std::chrono::duration_cast<std::chrono::milliseconds>(Clock::now() - *failing_since_);
    if (failing_for >= patience_) return false;

    const auto pause = std::min(std::clamp(failing_for, 100ms, 2000ms), patience_ - failing_for);
    std::mutex mutex;
    std::unique_lock lock{mutex};
    std::condition_variable_any{}.wait_for(lock, stop_, pause, [] { return false; });
    return !stop_.stop_requested();
}

}  // namespace s2s::cli
