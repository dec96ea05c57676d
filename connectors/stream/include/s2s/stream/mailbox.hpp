#pragma once

#include <s2s/stream/executor.hpp>

#include <memory>
#include <utility>

namespace s2s::stream {

/// The way back to an object from other threads. Tasks run on its executor, and are dropped once the mailbox is gone,
/// so they may capture the object that owns it. It must be destroyed on that executor.
class Mailbox {
    struct State;

public:
    /// May outlive the mailbox and the executor.
    class Address {
    public:
        void post(Task task) const;

    private:
        friend class Mailbox;
        std::shared_ptr<State> state_;
    };

    explicit Mailbox(Executor& executor);
    Mailbox(const Mailbox&) = delete;
    Mailbox& operator=(const Mailbox&) = delete;
    ~Mailbox();

    [[nodiscard]] const Address& address() const noexcept { return address_; }

    /// A callback for one call from any thread, which posts `handler` with its arguments.
    template <class Handler>
    auto once(Handler handler) const {
        return [address = address_, handler = std::move(handler)](auto... arguments) mutable -> void {
            address.post([handler = std::move(handler), ... arguments = std::move(arguments)]() mutable {
                handler(std::move(arguments)...);
            });
        };
    }

    /// A callback for any number of calls from any thread, each of which posts `handler`.
    template <class Handler>
    auto each(Handler handler) const {
        return [first = once(std::move(handler))](auto... arguments) {
            auto copy = first;
            copy(std::move(arguments)...);
        };
    }

private:
    Address address_;
};

}  // namespace s2s::stream
