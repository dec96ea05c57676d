#include "run/live_route.hpp"

#include "config/guarantees.hpp"
#include "config/memory_plan.hpp"
#include "run/log.hpp"

#include <s2s/nifi/listen.hpp>
#include <s2s/nifi/ports.hpp>
#include <s2s/stream/ledger_route.hpp>

namespace s2s::bridge {
namespace {

using OpenSource = std::function<std::unique_ptr<stream::Source>()>;

stream::TroubleListener tell_of_trouble(stream::Log log) {
    return [log = std::move(log)](const std::optional<stream::Trouble>& trouble) {
        if (!trouble) return log(LogLevel::info, "running");
        log(LogLevel::warning, (trouble->held ? "held at " : "waiting: ") + with_code(trouble->error));
    };
}

/// Makes the parts that a route calls for.
struct Assembly {
    const Route& route;
    const LiveRoute::Surroundings& around;
    kafka::Cluster& kafka;
    stream::Resources resources;

    [[nodiscard]] std::shared_ptr<core::Site> site() const {
        return around.links.nifi.at(around.config.nifi[route.nifi].digest)->site();
    }

    [[nodiscard]] OpenSource source() const {
        if (const auto* reading = std::get_if<TopicToPort>(&route.direction)) {
            return [&cluster = kafka, options = reading->source, batch = route.batch, lent = resources,
                    prefetch = plan_memory(around.config).prefetch] {
                return cluster.source(options, batch, prefetch, lent);
            };
        }
        if (route.listen) return nifi::listen_sources(*around.host, *route.listen, resources);
        return [nifi = site(), port = route.port, batch = route.batch, lent = resources] {
            return nifi::source(nifi, port, batch, lent);
        };
    }

    [[nodiscard]] std::unique_ptr<stream::Sink> sink() const {
        if (const auto* writing = std::get_if<PortToTopic>(&route.direction)) return kafka.sink(writing->sink, resources);
        if (route.listen) return nifi::listen_sink(*around.host, *route.listen, resources);
        return nifi::sink(site(), route.port, resources);
    }

    [[nodiscard]] std::unique_ptr<stream::Route> start() const {
        const auto ledger = ledger_of(around.config, route);
        const auto letters = dead_letter_topic_of(route);
        stream::Diversion diversion{.route = route.name};
        if (!route.dead_letter.folder.empty()) {
            diversion.sink = stream::folder_sink(route.dead_letter.folder, resources.runtime);
        } else if (letters && !ledger) {
            diversion.sink = kafka.sink(*letters, resources);
        }
        const auto listener = tell_of_trouble(resources.log);
        if (!ledger) return stream::start_route(source()(), sink(), resources, listener, std::move(diversion));
        return stream::start_ledger_route(
            {.open_source = source(),
             .store = kafka.journals(*ledger, std::get<PortToTopic>(route.direction).sink, letters, resources),
             .rules = route.delivery == Delivery::deduplicated ? stream::deduplication : stream::LedgerRules{},
             .diversion = std::move(diversion)},
            resources, listener);
    }
};

}  // namespace

void LiveRoute::start(const Route& route, const Surroundings& around) {
    kafka_ = around.links.kafka.at(around.config.kafka[route.kafka].digest)->cluster.sibling();
    memory_ = around.budget.open_account(plan_memory(around.config).per_route);
    running_ = Assembly{route, around, *kafka_, {around.runtime, *memory_, around.log, around.meter}}.start();
}

}  // namespace s2s::bridge
