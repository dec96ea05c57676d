#include <s2s/core/budget.hpp>

#include <atomic>
#include <mutex>
#include <utility>

namespace s2s::core {

struct Budget::Meter {
    std::size_t limit = 0;
    std::atomic<std::size_t> used = 0;

    [[nodiscard]] bool has_room() const noexcept { return used < limit; }
};

struct Account::State {
    std::shared_ptr<Budget::Meter> shared;
    Budget::Meter own;
    std::mutex listener_mutex;
    std::function<void()> listener;
};

Budget::Budget(std::size_t limit) : meter_{std::make_shared<Meter>()} {
    meter_->limit = limit;
}

Account Budget::open_account(std::size_t limit) const {
    auto state = std::make_shared<Account::State>();
    state->shared = meter_;
    state->own.limit = limit;
    return Account{std::move(state)};
}

std::size_t Budget::used() const noexcept {
    return meter_->used;
}

bool Account::has_room() const noexcept {
    return used() < assured || (state_->own.has_room() && state_->shared->has_room());
}

Reservation Account::reserve(std::size_t bytes) const {
    Reservation reservation;
    reservation.account_ = state_;
    reservation.resize(bytes);
    return reservation;
}

std::size_t Account::used() const noexcept {
    return state_->own.used;
}

std::size_t Account::limit() const noexcept {
    return state_->own.limit;
}

void Account::on_release(std::function<void()> listener) const {
    const std::scoped_lock lock{state_->listener_mutex};
    state_->listener = std::move(listener);
}

Reservation::Reservation(Reservation&& other) noexcept
    : account_{std::move(other.account_)}, size_{std::exchange(other.size_, 0)} {}

Reservation& Reservation::operator=(Reservation&& other) noexcept {
    if (this == &other) return *this;
    resize(0);
    account_ = std::move(other.account_);
    size_ = std::exchange(other.size_, 0);
    return *this;
}

Reservation::~Reservation() {
    resize(0);
}

void Reservation::resize(std::size_t bytes) noexcept {
    if (bytes == size_) return;
    const auto before = std::exchange(size_, bytes);
    // Unsigned arithmetic wraps, so one addition serves for both directions.
    account_->shared->used += bytes - before;
    account_->own.used += bytes - before;
    if (bytes > before) return;
    const std::scoped_lock lock{account_->listener_mutex};
    if (account_->listener) account_->listener();
}

}  // namespace s2s::core
