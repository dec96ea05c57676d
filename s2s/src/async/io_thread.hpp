#pragma once

#include <s2s/context.hpp>

#include "async/loop.hpp"

#include <thread>

namespace s2s::core {

using Log = decltype(ContextOptions::log);

/// What a `Context` refers to. Only handles own it: the state behind them lives on the thread, and must not.
class IoThread {
public:
    explicit IoThread(ContextOptions options);

    /// Waits for the last rollbacks to reach NiFi, so that a program which ends at once leaves nothing held.
    ~IoThread();

    static const std::shared_ptr<IoThread>& of(const Context& context) noexcept { return context.thread_; }

    void post(Function<void()> function) { loop_->post(std::move(function)); }

    /// Returns once all that was posted before has run. On an I/O thread, which may not wait, it returns at once.
    void catch_up();

    /// For those who post from other threads, and must not keep the thread from ending.
    [[nodiscard]] const std::shared_ptr<Loop>& loop() const noexcept { return loop_; }

    /// Never empty.
    [[nodiscard]] const Log& log() const noexcept { return log_; }

private:
    Log log_;
    std::shared_ptr<Loop> loop_ = std::make_shared<Loop>();
    std::thread thread_;
};

/// Throws `misuse` on an I/O thread, where waiting would never end.
void check_may_block();

}  // namespace s2s::core
