#include "client/site_state.hpp"

#include <s2s/core/settings.hpp>

namespace s2s::core {
namespace {

std::shared_ptr<Agent> checked_agent(const ClientOptions& options) {
    throw_if_any(find_faults(options));
    return std::make_shared<Agent>(std::make_shared<Dialer>(options, parse_urls(options.url).front().secure));
}

}  // namespace

// NiFi closes a RAW connection that is idle for twice the timeout, and a pool closes one within 1.5 times its limit.
SiteState::SiteState(const ClientOptions& options, const Log& log)
    : agent{checked_agent(options)},
      router{agent, log},
      push_links{std::min<Duration>(options.timeout, std::chrono::seconds{30})},
      pull_links{std::min<Duration>(options.timeout, std::chrono::seconds{30})} {}

LinkSpec SiteState::link_spec(const Target& target, std::optional<BatchLimits> batch) const {
    return {agent,
            target.node->transport,
            target.node->endpoint,
            target.port,
            {options().compression, options().timeout, batch}};
}

}  // namespace s2s::core
