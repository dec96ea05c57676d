#include "async/loop.hpp"

#include <s2s/core/units.hpp>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>

#include <cstring>

namespace s2s::core {

namespace asio = boost::asio;
using Executor = asio::io_context::executor_type;
using AsioError = boost::system::error_code;

struct Loop::State {
    /// Told that it has one thread, Asio would let what other threads post overtake what that thread has posted.
    asio::io_context context;
    asio::executor_work_guard<Executor> guard{context.get_executor()};
};

namespace {

thread_local Loop* current_loop = nullptr;

asio::io_context& context() {
    return current_loop->state().context;
}

struct Detached {
    struct promise_type {
        Detached get_return_object() noexcept { return {}; }
        std::suspend_never initial_suspend() noexcept { return {}; }
        std::suspend_never final_suspend() noexcept { return {}; }
        void return_void() noexcept {}
        void unhandled_exception() noexcept {}
    };
};

Detached run_detached(Task<void> task) {
    co_await task;
}

SocketAddress to_socket_address(const asio::ip::tcp::endpoint& endpoint) {
    SocketAddress address{.size = static_cast<socklen_t>(endpoint.size()), .text = endpoint.address().to_string()};
    std::memcpy(&address.bytes, endpoint.data(), endpoint.size());
    return address;
}

}  // namespace

Loop::Loop() : state_{std::make_unique<State>()} {}
Loop::~Loop() = default;

Loop* Loop::current() noexcept {
    return current_loop;
}

void Loop::post(Function<void()> function) {
    asio::post(state_->context, std::move(function));
}

void Loop::run() {
    current_loop = this;
    state_->context.run();
    current_loop = nullptr;
}

void Loop::finish() {
    post([this] { state_->guard.reset(); });
}

void Waker::operator()(bool in_time) const {
    if (const auto waiting = std::exchange(state_->waiting, {})) {
        state_->in_time = in_time;
        waiting.resume();
    }
}

struct Alarm::State : std::enable_shared_from_this<State> {
    void arm() {
        armed = true;
        timer.expires_at(deadline);
        timer.async_wait([weak = weak_from_this()](const AsioError& error) {
            if (const auto self = weak.lock(); self && !error) self->ring();
        });
    }

    void ring() {
        armed = false;
        if (Clock::now() < deadline) return arm();
        const auto due = waker;
        due(false);
    }

    asio::basic_waitable_timer<Clock, asio::wait_traits<Clock>, Executor> timer{context()};
    Time deadline;
    Waker waker;
    bool armed = false;
};

Alarm::~Alarm() = default;

void Alarm::set(Time deadline, Waker waker) {
    if (!state_) state_ = std::make_shared<State>();
    state_->deadline = deadline;
    state_->waker = std::move(waker);
    if (!state_->armed || deadline < state_->timer.expiry()) state_->arm();
}

struct Descriptor::State {
    explicit State(int number) : descriptor{context(), number} {}
    asio::posix::basic_stream_descriptor<Executor> descriptor;
};

Descriptor::Descriptor(int number) try : number_{number}, state_{std::make_unique<State>(number)} {
} catch (...) {
    ::close(number);
}

Descriptor::~Descriptor() = default;

void Descriptor::when(Readiness readiness, Waker waker) {
    using Base = asio::posix::descriptor_base;
    state_->descriptor.async_wait(readiness == Readiness::readable ? Base::wait_read : Base::wait_write,
                                  [waker = std::move(waker)](const AsioError&) { waker(true); });
}

Task<std::vector<SocketAddress>> resolve(std::string host, std::uint16_t port, Duration timeout) {
    std::vector<SocketAddress> addresses;
    AsioError not_numeric;
    const auto numeric = asio::ip::make_address(host, not_numeric);
    if (!not_numeric) {
        addresses.push_back(to_socket_address({numeric, port}));
        co_return addresses;
    }

    using Resolver = asio::ip::basic_resolver<asio::ip::tcp, Executor>;
    struct Answer {
        AsioError error;
        Resolver::results_type results;
    };
    const auto answer = std::make_shared<Answer>();
    Suspension suspension;
    Resolver resolver{context()};
    resolver.async_resolve(host, std::to_string(port), Resolver::numeric_service,
                           [answer, waker = suspension.waker()](const AsioError& error, auto results) {
                               *answer = {error, std::move(results)};
                               waker(true);
                           });
    Alarm alarm;
    alarm.set(Clock::now() + timeout, suspension.waker());
    const bool in_time = co_await suspension;
    if (!in_time || answer->error) {
        const auto cause = in_time ? answer->error.message() : "no answer in " + format_duration(timeout);
        throw Error{ErrorCode::unreachable, "The name " + host + " does not resolve: " + cause + "."};
    }
    for (const auto& result : answer->results) addresses.push_back(to_socket_address(result.endpoint()));
    co_return addresses;
}

Task<void> sleep_until(Time time) {
    if (time <= Clock::now()) co_return;
    Suspension suspension;
    Alarm alarm;
    alarm.set(time, suspension.waker());
    std::ignore = co_await suspension;
}

Task<void> sleep_for(Duration duration) {
    return sleep_until(Clock::now() + duration);
}

Task<void> yield() {
    Suspension suspension;
    current_loop->post([waker = suspension.waker()] { waker(true); });
    std::ignore = co_await suspension;
}

void detach(Task<void> task) {
    run_detached(std::move(task));
}

}  // namespace s2s::core
