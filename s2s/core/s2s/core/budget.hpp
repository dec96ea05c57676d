#pragma once

#include <cstddef>
#include <functional>
#include <memory>

// One limit on memory for many users. Nothing here waits or refuses: a user asks `has_room` before it takes on more
// input, and then reserves what that input turned out to need. So the limit is passed by at most one input for each
// user, and no user can hold half of what it needs while it waits for the rest. All of it is thread-safe.

namespace s2s::core {

class Reservation;

/// One user's part of a budget. Copies refer to the same part.
class Account {
public:
    /// Below this an account always has room, so that others who are stuck cannot stop it.
    static constexpr std::size_t assured = 256U << 10U;

    [[nodiscard]] bool has_room() const noexcept;
    [[nodiscard]] Reservation reserve(std::size_t bytes) const;

    [[nodiscard]] std::size_t used() const noexcept;
    [[nodiscard]] std::size_t limit() const noexcept;

    /// `listener` runs on any thread, whenever this account gives bytes back. It must not use the account.
    /// An account with no room holds something, so a user that waits for room always hears from it.
    void on_release(std::function<void()> listener) const;

private:
    friend class Budget;
    friend class Reservation;
    struct State;
    explicit Account(std::shared_ptr<State> state) noexcept : state_{std::move(state)} {}
    std::shared_ptr<State> state_;
};

/// Bytes that count against an account until this is destroyed.
class Reservation {
public:
    Reservation() noexcept = default;
    Reservation(Reservation&& other) noexcept;
    Reservation& operator=(Reservation&& other) noexcept;
    ~Reservation();

    [[nodiscard]] std::size_t size() const noexcept { return size_; }

    /// Only for one that came from an account.
    void resize(std::size_t bytes) noexcept;

private:
    friend class Account;
    std::shared_ptr<Account::State> account_;
    std::size_t size_ = 0;
};

class Budget {
public:
    explicit Budget(std::size_t limit);

    /// The limits of all accounts together may be more than the budget's.
    [[nodiscard]] Account open_account(std::size_t limit) const;
    [[nodiscard]] std::size_t used() const noexcept;

private:
    friend class Account;
    struct Meter;
    std::shared_ptr<Meter> meter_;
};

}  // namespace s2s::core
