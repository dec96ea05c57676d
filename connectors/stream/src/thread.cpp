#include <s2s/stream/executor.hpp>
#include <s2s/stream/time_text.hpp>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>

#include <pthread.h>

#include <random>
#include <thread>

namespace s2s::stream {
namespace {

namespace asio = boost::asio;

class Alarm final : public Executor::Scheduled {
public:
    Alarm(asio::io_context& context, Duration delay, Task task)
        : timer_{context, delay}, task_{std::make_shared<Task>(std::move(task))} {
        // A timer that has expired can no longer be cancelled, so it is the task's absence that says so.
        timer_.async_wait([weak = std::weak_ptr{task_}](const boost::system::error_code&) {
            if (const auto due = weak.lock()) (*due)();
        });
    }

private:
    asio::steady_timer timer_;
    std::shared_ptr<Task> task_;
};

class Thread final : public Executor {
public:
    explicit Thread(const char* name) { pthread_setname_np(thread_.native_handle(), name); }
    ~Thread() override {
        work_.reset();
        thread_.join();
    }

    void post(Task task) override { asio::post(context_, std::move(task)); }
    std::unique_ptr<Scheduled> schedule(Duration delay, Task task) override {
        return std::make_unique<Alarm>(context_, delay, std::move(task));
    }
    std::uint64_t random() override { return random_(); }
    [[nodiscard]] Time now() const override { return wall_time(); }

private:
    /// Told that it has one thread, Asio would let what other threads post overtake what that thread has posted.
    asio::io_context context_;
    asio::executor_work_guard<asio::io_context::executor_type> work_{context_.get_executor()};
    std::mt19937_64 random_{std::random_device{}()};
    std::thread thread_{[this] { context_.run(); }};
};

}  // namespace

std::unique_ptr<Executor> start_thread(const char* name) {
    return std::make_unique<Thread>(name);
}

}  // namespace s2s::stream
