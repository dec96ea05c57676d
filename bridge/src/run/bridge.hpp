#pragma once

#include "config/config.hpp"
#include "run/control.hpp"

#include <s2s/kafka/cluster.hpp>
#include <s2s/stream/route.hpp>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <set>

namespace s2s::bridge {

/// The routes of a config, running.
class Bridge {
public:
    /// Throws `Error` for settings that cannot work, and then no route has started.
    explicit Bridge(const Config& config);

    /// Waits for Kafka's clients to close, which a broker that is down can drag out.
    ~Bridge();

    /// Takes nothing new, and waits for what is under way. Gives the names of the routes that did not get done.
    std::set<std::string> drain(std::chrono::milliseconds limit);

    /// Moves a route past the record that it is held at. It blocks for a bounded time.
    Result<void> skip(const SkipRequest& request);

private:
    void start_routes(const Config& config);

    std::mutex mutex_;
    std::condition_variable drained_;
    std::set<std::string> undrained_;
    std::unique_ptr<stream::Executor> runtime_;
    std::deque<kafka::Cluster> kafka_;
    std::vector<std::pair<std::string, std::unique_ptr<stream::Route>>> routes_;  ///< Used on the runtime.
};

}  // namespace s2s::bridge
