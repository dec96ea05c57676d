#include "run/route_plan.hpp"

#include "config/guarantees.hpp"

namespace s2s::bridge {

RoutePlan::RoutePlan(const Config& config, const Route& route, kafka::Cluster& cluster, stream::Resources resources)
    : route_{route}, ledger_{ledger_of(config, route)}, cluster_{cluster}, resources_{std::move(resources)} {
    parts_.diversion.route = route.name;
    if (!route.dead_letter.folder.empty()) {
        parts_.diversion.sink = stream::folder_sink(route.dead_letter.folder, resources_.runtime);
    } else if (const auto topic = dead_letter_topic_of(route); topic && !ledger_) {
        parts_.diversion.sink = cluster.sink(*topic, resources_);
    }
}

void RoutePlan::join(std::unique_ptr<stream::Source> source, std::unique_ptr<stream::Sink> sink) {
    source_ = std::move(source);
    sink_ = std::move(sink);
}

void RoutePlan::join(std::function<std::unique_ptr<stream::Source>()> open_source, const kafka::SinkOptions& sink) {
    if (!ledger_) return join(open_source(), cluster_.sink(sink, resources_));
    parts_.open_source = std::move(open_source);
    parts_.store = cluster_.journals(*ledger_, sink, dead_letter_topic_of(route_), resources_);
    if (route_.delivery == Delivery::deduplicated) parts_.rules = stream::deduplication;
}

std::unique_ptr<stream::Route> RoutePlan::start(stream::TroubleListener listener) {
    if (ledger_) return stream::start_ledger_route(std::move(parts_), resources_, std::move(listener));
    return stream::start_route(std::move(source_), std::move(sink_), resources_, std::move(listener),
                               std::move(parts_.diversion));
}

}  // namespace s2s::bridge
