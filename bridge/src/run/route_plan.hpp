#pragma once

#include "config/config.hpp"

#include <s2s/kafka/cluster.hpp>
#include <s2s/stream/ledger_route.hpp>

namespace s2s::bridge {

/// The parts that a route's `delivery` and `dead_letter` call for. Making them can throw, and moves no data.
class RoutePlan {
public:
    RoutePlan(const Config& config, const Route& route, kafka::Cluster& cluster, stream::Resources resources);

    /// One of these comes before `start`. The second is for a route into a topic.
    void join(std::unique_ptr<stream::Source> source, std::unique_ptr<stream::Sink> sink);
    void join(std::function<std::unique_ptr<stream::Source>()> open_source, const kafka::SinkOptions& sink);

    std::unique_ptr<stream::Route> start(stream::TroubleListener listener);

    [[nodiscard]] const std::string& name() const noexcept { return route_.name; }
    [[nodiscard]] const stream::Log& log() const noexcept { return resources_.log; }

private:
    const Route& route_;
    std::optional<kafka::LedgerOptions> ledger_;
    kafka::Cluster& cluster_;
    stream::Resources resources_;
    std::unique_ptr<stream::Source> source_;
    std::unique_ptr<stream::Sink> sink_;
    stream::LedgerRouteParts parts_;
};

}  // namespace s2s::bridge
