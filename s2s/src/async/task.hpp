#pragma once

#include <s2s/callback.hpp>

#include <coroutine>
#include <exception>
#include <optional>
#include <utility>

namespace s2s::core {

template <class T>
struct Returned {
    void return_value(T returned) { value.emplace(std::move(returned)); }
    T take() { return std::move(*value); }
    std::optional<T> value;
};

template <>
struct Returned<void> {
    void return_void() noexcept {}
    void take() noexcept {}
};

/// A coroutine on the I/O thread. It starts when it is awaited or told to, and **destroying it cancels it**: its
/// locals are destroyed where it waits, and nothing that it waited for touches it again. It must not destroy itself.
///
/// Asio's own coroutines would bring Asio into every file, and can only be cancelled by running them to their end.
template <class T>
class [[nodiscard]] Task {
public:
    struct promise_type : Returned<T> {
        struct Finish : std::suspend_always {
            std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> self) noexcept {
                return self.promise().awaiting;
            }
        };

        Task get_return_object() noexcept { return Task{std::coroutine_handle<promise_type>::from_promise(*this)}; }
        std::suspend_always initial_suspend() noexcept { return {}; }
        Finish final_suspend() noexcept { return {}; }
        void unhandled_exception() noexcept { failure = std::current_exception(); }

        std::coroutine_handle<> awaiting = std::noop_coroutine();
        std::exception_ptr failure;
        bool started = false;
    };

    Task() = default;
    Task(Task&& other) noexcept : handle_{std::exchange(other.handle_, {})} {}
    Task& operator=(Task&& other) noexcept {
        const Task replaced{std::exchange(handle_, std::exchange(other.handle_, {}))};
        return *this;
    }
    ~Task() {
        if (handle_) handle_.destroy();
    }

    /// Runs it up to its first wait.
    void start() {
        if (!std::exchange(handle_.promise().started, true)) handle_.resume();
    }
    [[nodiscard]] bool running() const noexcept { return handle_ && !handle_.done(); }
    explicit operator bool() const noexcept { return static_cast<bool>(handle_); }

    // One that ends without waiting returns here, so a loop of them cannot grow the stack of an unoptimised build.
    bool await_ready() {
        start();
        return handle_.done();
    }
    void await_suspend(std::coroutine_handle<> awaiting) noexcept { handle_.promise().awaiting = awaiting; }
    T await_resume() {
        if (handle_.promise().failure) std::rethrow_exception(handle_.promise().failure);
        return handle_.promise().take();
    }

private:
    explicit Task(std::coroutine_handle<promise_type> handle) noexcept : handle_{handle} {}
    std::coroutine_handle<promise_type> handle_;
};

/// Gives a failure as a value, since a `catch` block cannot wait.
template <class T>
Task<Result<T>> attempt(Task<T> task) {
    try {
        if constexpr (std::is_void_v<T>) {
            co_await task;
            co_return Result<void>{};
        } else {
            co_return Result<T>{co_await task};
        }
    } catch (const Error& error) {
        co_return Result<T>{error};
    } catch (const std::exception& error) {
        co_return Result<T>{Error{ErrorCode::io_error, error.what(), Outcome::unknown}};
    }
}

}  // namespace s2s::core
