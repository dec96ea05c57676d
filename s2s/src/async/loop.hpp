#pragma once

#include <s2s/callback.hpp>

#include "async/task.hpp"

#include <sys/socket.h>

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

// All that the library needs of Asio. Everything here but `Loop::post` and `Loop::finish` is for the I/O thread.

namespace s2s::core {

using Clock = std::chrono::steady_clock;
using Time = Clock::time_point;
using Duration = std::chrono::milliseconds;

class Loop {
public:
    Loop();
    ~Loop();

    /// The loop that this thread runs, if any.
    static Loop* current() noexcept;

    void post(Function<void()> function);

    /// Returns once `finish` has been called and nothing is left to wait for.
    void run();
    void finish();

    struct State;
    [[nodiscard]] State& state() noexcept { return *state_; }

private:
    std::unique_ptr<State> state_;
};

/// Resumes a suspended coroutine. Only the first call counts, and none does once the coroutine is cancelled.
class Waker {
public:
    void operator()(bool in_time) const;

private:
    friend class Suspension;
    struct State {
        std::coroutine_handle<> waiting;
        bool in_time = false;
    };
    std::shared_ptr<State> state_;
};

/// Hand out its waker, then await it. It gives what the waker was called with.
class Suspension {
public:
    Suspension() { waker_.state_ = std::make_shared<Waker::State>(); }
    Suspension(const Suspension&) = delete;
    Suspension& operator=(const Suspension&) = delete;
    ~Suspension() { waker_.state_->waiting = {}; }

    [[nodiscard]] const Waker& waker() const noexcept { return waker_; }

    [[nodiscard]] bool await_ready() const noexcept { return false; }
    void await_suspend(std::coroutine_handle<> waiting) noexcept { waker_.state_->waiting = waiting; }
    [[nodiscard]] bool await_resume() const noexcept { return waker_.state_->in_time; }

private:
    Waker waker_;
};

/// Calls the latest waker with `false` at the latest deadline. Moving the deadline later costs no system call.
class Alarm {
public:
    Alarm() = default;
    Alarm(const Alarm&) = delete;
    Alarm& operator=(const Alarm&) = delete;
    ~Alarm();

    void set(Time deadline, Waker waker);

private:
    struct State;
    std::shared_ptr<State> state_;
};

enum class Readiness { readable, writable };

/// Owns a non-blocking file descriptor.
class Descriptor {
public:
    explicit Descriptor(int number);
    ~Descriptor();

    [[nodiscard]] int number() const noexcept { return number_; }
    void when(Readiness readiness, Waker waker);

private:
    struct State;
    int number_;
    std::unique_ptr<State> state_;
};

struct SocketAddress {
    sockaddr_storage bytes{};
    socklen_t size = 0;
    std::string text{};
};

/// Throws `unreachable`.
Task<std::vector<SocketAddress>> resolve(std::string host, std::uint16_t port, Duration timeout);

Task<void> sleep_until(Time time);
Task<void> sleep_for(Duration duration);

/// Lets others run.
Task<void> yield();

/// Runs a task that nobody owns, and ignores its failure. The loop does not end before it, so it must be bounded.
void detach(Task<void> task);

}  // namespace s2s::core
