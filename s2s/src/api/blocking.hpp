#pragma once

#include "async/io_thread.hpp"
#include "async/waiting.hpp"

#include <future>

// How the blocking calls wait for the asynchronous core.

namespace s2s::core {

template <class T>
class Pending {
public:
    [[nodiscard]] Callback<T> callback() {
        std::promise<Result<T>> promise;
        future_ = promise.get_future();
        return [promise = std::move(promise)](Result<T> result) mutable { promise.set_value(std::move(result)); };
    }

    explicit operator bool() const noexcept { return future_.valid(); }

    /// Throws the error, if that is what came.
    T wait() {
        check_may_block();
        return future_.get().value();
    }

private:
    std::future<Result<T>> future_;
};

/// Calls `start` with a callback, and waits for that.
template <class T, class Start>
T wait_for(Start start) {
    check_may_block();
    Pending<T> pending;
    start(pending.callback());
    return pending.wait();
}

/// Owns a lane or a pull, and cancels it when a token is stopped.
template <class Operation>
class Stoppable {
public:
    Stoppable(std::unique_ptr<Operation> operation, const std::stop_token& stop)
        : operation_{std::move(operation)}, on_stop_{stop, Cancel{operation_.get()}} {}

    Operation* operator->() const noexcept { return operation_.get(); }

private:
    struct Cancel {
        void operator()() const { operation->cancel(); }
        Operation* operation;
    };

    std::unique_ptr<Operation> operation_;
    std::stop_callback<Cancel> on_stop_;
};

}  // namespace s2s::core
