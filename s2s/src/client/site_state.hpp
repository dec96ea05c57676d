#pragma once

#include "client/router.hpp"
#include "exchange/links.hpp"

namespace s2s::core {

/// All that one client's lanes and pulls share. Once it is in use, only the I/O thread touches it, and destroys it.
struct SiteState {
    /// Throws for options or files that cannot work.
    SiteState(const ClientOptions& options, const Log& log);

    [[nodiscard]] const ClientOptions& options() const noexcept { return agent->dialer()->options(); }
    [[nodiscard]] LinkSpec link_spec(const Target& target, std::optional<BatchLimits> batch = {}) const;

    std::shared_ptr<Agent> agent;
    Router router;
    IdlePool<std::shared_ptr<PushLink>> push_links;
    IdlePool<std::unique_ptr<PullLink>> pull_links;
    /// Each pull that waits for data holds a copy, so that they can share out the polls.
    std::shared_ptr<void> waiting_pulls = std::make_shared<char>();
};

}  // namespace s2s::core
