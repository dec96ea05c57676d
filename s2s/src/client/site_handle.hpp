#pragma once

#include <s2s/core/site.hpp>

#include "async/io_thread.hpp"
#include "async/waiting.hpp"

namespace s2s::core {

struct SiteState;

/// The side of a site that any thread may hold. It keeps the I/O thread alive, and hands all work to it.
class SiteHandle final : public Site, public std::enable_shared_from_this<SiteHandle> {
public:
    SiteHandle(const Context& context, const ClientOptions& options);
    SiteHandle(const SiteHandle&) = delete;
    SiteHandle& operator=(const SiteHandle&) = delete;
    ~SiteHandle() override;

    std::unique_ptr<Lane> lane(std::string port, LaneOptions options) override;
    std::unique_ptr<Pull> pull(std::string port, PullOptions options) override;
    void ports(Callback<std::vector<Port>> done, std::stop_token stop) override;
    void peers(Callback<std::vector<Peer>> done, std::stop_token stop) override;
    [[nodiscard]] const ClientOptions& options() const override;

    [[nodiscard]] const std::shared_ptr<SiteState>& state() const noexcept { return state_; }
    void post(Function<void()> function) const { thread_->post(std::move(function)); }

    /// Runs the task that `make` gives, on the I/O thread, until it ends or is stopped.
    template <class T>
    void run(Function<Task<T>(SiteState&)> make, Callback<T> done, std::stop_token stop) const;

private:
    std::shared_ptr<IoThread> thread_;
    std::shared_ptr<SiteState> state_;
};

/// Holds state that lives on the I/O thread, for a handle on another. The state is cancelled and destroyed there.
template <class State>
class Remote {
public:
    Remote(std::shared_ptr<const SiteHandle> site, std::shared_ptr<State> state) noexcept
        : site_{std::move(site)}, state_{std::move(state)} {}
    Remote(const Remote&) = delete;
    Remote& operator=(const Remote&) = delete;
    ~Remote() {
        site_->post([state = std::move(state_)] { state->cancel(); });
    }

    template <class Call>
    void post(Call call) const {
        site_->post([state = state_, call = std::move(call)]() mutable { call(*state); });
    }

    [[nodiscard]] const std::shared_ptr<const SiteHandle>& site() const noexcept { return site_; }
    [[nodiscard]] const std::shared_ptr<State>& state() const noexcept { return state_; }

private:
    std::shared_ptr<const SiteHandle> site_;
    std::shared_ptr<State> state_;
};

template <class T>
Task<void> report(std::shared_ptr<SiteState> state, Function<Task<T>(SiteState&)> make, Callback<T> done,
                  std::stop_token stop) {
    auto result = co_await attempt(guarded(make(*state), cancel_on(stop)));
    done(std::move(result));
}

template <class T>
void SiteHandle::run(Function<Task<T>(SiteState&)> make, Callback<T> done, std::stop_token stop) const {
    post([state = state_, make = std::move(make), done = std::move(done), stop = std::move(stop)]() mutable {
        detach(report(std::move(state), std::move(make), std::move(done), std::move(stop)));
    });
}

}  // namespace s2s::core
