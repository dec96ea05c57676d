#pragma once

#include <stop_token>
#include <thread>

namespace s2s::cli {

/// Handles SIGINT and SIGTERM while it lives, in three steps. There may be only one at a time.
///
/// The first signal asks to stop: what is under way is finished. A second signal, or ten seconds, abandons that.
/// A third, or two seconds more, ends the process, which may be stuck in a write to a full pipe.
class Interrupt {
public:
    Interrupt();
    ~Interrupt();

    /// True from the moment of the signal, a little before `stop_token` says so.
    [[nodiscard]] bool requested() const noexcept;

    [[nodiscard]] std::stop_token stop_token() const noexcept { return stop_.get_token(); }
    [[nodiscard]] std::stop_token abandon_token() const noexcept { return abandon_.get_token(); }

private:
    void watch(const std::stop_token& closing);

    std::stop_source stop_;
    std::stop_source abandon_;
    std::jthread watcher_;
};

}  // namespace s2s::cli
