#include "async/io_thread.hpp"

#include <pthread.h>

#include <csignal>
#include <future>

namespace s2s {
namespace core {
namespace {

/// A thread inherits the mask, so it is never open to a signal, not even while it starts.
class SignalsBlocked {
public:
    SignalsBlocked() noexcept {
        sigset_t all;
        sigfillset(&all);
        pthread_sigmask(SIG_BLOCK, &all, &before_);
    }
    SignalsBlocked(const SignalsBlocked&) = delete;
    SignalsBlocked& operator=(const SignalsBlocked&) = delete;
    ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

private:
    sigset_t before_{};
};

}  // namespace

IoThread::IoThread(ContextOptions options) : log_{std::move(options.log)} {
    if (!log_) log_ = [](LogLevel, std::string_view) {};
    const SignalsBlocked blocked;
    thread_ = std::thread{[loop = loop_] {
        pthread_setname_np(pthread_self(), "s2s-io");
        loop->run();
    }};
}

IoThread::~IoThread() {
    loop_->finish();
    if (Loop::current() == loop_.get()) {
        thread_.detach();
    } else {
        thread_.join();
    }
}

void IoThread::catch_up() {
    if (Loop::current() != nullptr) return;
    std::promise<void> reaching;
    const auto reached = reaching.get_future();
    post([reaching = std::move(reaching)]() mutable { reaching.set_value(); });
    reached.wait();
}

void check_may_block() {
    if (Loop::current() != nullptr) {
        throw Error{ErrorCode::misuse, "A blocking call was made inside a callback. Use its async_ form there."};
    }
}

}  // namespace core

Context::Context() : Context{ContextOptions{}} {}

Context::Context(ContextOptions options) try : thread_{std::make_shared<core::IoThread>(std::move(options))} {
} catch (const std::runtime_error& error) {
    throw Error{ErrorCode::io_error, std::string{"The I/O thread could not start: "} + error.what()};
}

std::string_view version() noexcept {
    return S2S_VERSION;
}

}  // namespace s2s
