#pragma once

#include "async/loop.hpp"

#include <list>
#include <stop_token>

// How tasks on the I/O thread wait for each other.

namespace s2s::core {

/// A condition variable. Waiters resume from the loop, never inside `notify`.
class Signal {
public:
    Task<void> wait();
    void notify();

private:
    std::vector<Waker> waiters_;
};

/// Hands out permits in the order in which they were asked for. It must outlive them.
class Semaphore {
public:
    struct Release {
        void operator()(Semaphore* semaphore) const noexcept;
    };
    using Permit = std::unique_ptr<Semaphore, Release>;

    explicit Semaphore(std::size_t permits) noexcept : free_{permits} {}

    Task<Permit> acquire();
    [[nodiscard]] bool available() const noexcept { return free_ > 0 && line_.empty(); }
    [[nodiscard]] bool contended() const noexcept { return !line_.empty(); }

private:
    class Place;
    std::size_t free_;
    std::list<const Place*> line_;
    Signal changed_;
};

/// A task that starts at once, beside the one that made it.
template <class T>
class Background {
public:
    explicit Background(Task<T> task, Signal* also_notify = nullptr) : runner_{run(std::move(task), also_notify)} {
        runner_.start();
    }
    Background(const Background&) = delete;
    Background& operator=(const Background&) = delete;

    [[nodiscard]] bool done() const noexcept { return result_.has_value(); }
    Task<void> wait() {
        while (!done()) co_await finished_.wait();
    }
    /// Only once it is done.
    Result<T>& result() noexcept { return *result_; }

private:
    Task<void> run(Task<T> task, Signal* also_notify) {
        result_.emplace(co_await attempt(std::move(task)));
        finished_.notify();
        if (also_notify != nullptr) also_notify->notify();
    }

    std::optional<Result<T>> result_;
    Signal finished_;
    Task<void> runner_;
};

/// What `work` gives, unless `guard` throws first. The guard starts only if the work has to wait.
template <class T>
Task<T> guarded(Task<T> work, Task<void> guard) {
    Signal changed;
    Background<T> working{std::move(work), &changed};
    if (!working.done()) {
        Background<void> guarding{std::move(guard), &changed};
        while (!working.done()) {
            if (guarding.done()) guarding.result().value();
            co_await changed.wait();
        }
    }
    co_return std::move(working.result()).value();
}

/// Guards: one throws `timeout`, the other `cancelled`.
Task<void> time_out_after(Duration duration, std::string message);
Task<void> cancel_on(std::stop_token stop);

/// Work that many may want at once, such as a login. They share one run, which goes on if they are cancelled.
class SharedWork {
public:
    /// Starts the task, unless one is under way.
    void start(Task<void> task);
    Task<void> join(Task<void> task);

private:
    std::shared_ptr<Background<void>> run_;
};

/// Tasks that run side by side, each until it ends or this is destroyed. They deal with their own failures.
class TaskGroup {
public:
    void spawn(Task<void> task);
    [[nodiscard]] std::size_t size() const noexcept { return tasks_->size(); }

private:
    using Tasks = std::list<Task<void>>;
    Task<void> run(Task<void> task, Tasks::iterator place);
    std::shared_ptr<Tasks> tasks_ = std::make_shared<Tasks>();
};

Error cancellation(Outcome outcome = Outcome::not_committed);

}  // namespace s2s::core
