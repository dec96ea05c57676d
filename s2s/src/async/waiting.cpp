#include "async/waiting.hpp"

namespace s2s::core {

Task<void> Signal::wait() {
    Suspension suspension;
    waiters_.push_back(suspension.waker());
    std::ignore = co_await suspension;
}

void Signal::notify() {
    if (waiters_.empty()) return;
    Loop::current()->post([waiters = std::exchange(waiters_, {})] {
        for (const auto& waker : waiters) waker(true);
    });
}

/// Leaves the line also when its task is cancelled.
class Semaphore::Place {
public:
    explicit Place(Semaphore& semaphore)
        : semaphore_{semaphore}, position_{semaphore.line_.insert(semaphore.line_.end(), this)} {}
    Place(const Place&) = delete;
    Place& operator=(const Place&) = delete;
    ~Place() {
        semaphore_.line_.erase(position_);
        semaphore_.changed_.notify();
    }

private:
    Semaphore& semaphore_;
    std::list<const Place*>::iterator position_;
};

Task<Semaphore::Permit> Semaphore::acquire() {
    const Place place{*this};
    while (free_ == 0 || line_.front() != &place) co_await changed_.wait();
    --free_;
    co_return Permit{this};
}

void Semaphore::Release::operator()(Semaphore* semaphore) const noexcept {
    ++semaphore->free_;
    semaphore->changed_.notify();
}

Task<void> time_out_after(Duration duration, std::string message) {
    co_await sleep_for(duration);
    throw Error{ErrorCode::timeout, message};
}

Task<void> cancel_on(std::stop_token stop) {
    Suspension suspension;
    const auto wake = [loop = Loop::current(), waker = suspension.waker()] { loop->post([waker] { waker(true); }); };
    const std::stop_callback on_stop{stop, wake};
    std::ignore = co_await suspension;
    throw cancellation();
}

void SharedWork::start(Task<void> task) {
    if (!run_ || run_->done()) run_ = std::make_shared<Background<void>>(std::move(task));
}

Task<void> SharedWork::join(Task<void> task) {
    start(std::move(task));
    const auto run = run_;
    co_await run->wait();
    run->result().value();
}

void TaskGroup::spawn(Task<void> task) {
    const auto place = tasks_->emplace(tasks_->end());
    *place = run(std::move(task), place);
    place->start();
}

Task<void> TaskGroup::run(Task<void> task, Tasks::iterator place) {
    co_await attempt(std::move(task));
    Loop::current()->post([weak = std::weak_ptr{tasks_}, place] {
        if (const auto tasks = weak.lock()) tasks->erase(place);
    });
}

Error cancellation(Outcome outcome) {
    return {ErrorCode::cancelled,
            outcome == Outcome::unknown ? "Cancelled after NiFi was told to commit, so it may have." : "Cancelled.",
            outcome};
}

}  // namespace s2s::core
