#include <s2s/stream/mailbox.hpp>

#include <mutex>

namespace s2s::stream {

struct Mailbox::State {
    std::mutex mutex;
    Executor* executor = nullptr;  ///< Null once closed. Only the executor's own thread may read it without the lock.
};

Mailbox::Mailbox(Executor& executor) {
    address_.state_ = std::make_shared<State>();
    address_.state_->executor = &executor;
}

Mailbox::~Mailbox() {
    const std::scoped_lock lock{address_.state_->mutex};
    address_.state_->executor = nullptr;
}

void Mailbox::Address::post(Task task) const {
    const std::scoped_lock lock{state_->mutex};
    if (state_->executor == nullptr) return;
    state_->executor->post([state = state_, task = std::move(task)] {
        if (state->executor != nullptr) task();
    });
}

}  // namespace s2s::stream
