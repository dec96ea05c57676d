#include "run/bridge.hpp"

#include "run/log.hpp"

#include <s2s/nifi/listen.hpp>
#include <s2s/nifi/ports.hpp>

#include <algorithm>

namespace s2s::bridge {
namespace {

/// How the config's `memory` is shared out.
struct MemoryPlan {
    std::size_t prefetch = 0;  ///< For each route that reads Kafka.
    std::size_t budget = 0;
    std::size_t per_route = 0;
};

MemoryPlan plan_memory(const Config& config) {
    const auto consumers = static_cast<std::size_t>(std::ranges::count_if(config.routes, reads_kafka));
    // A third goes to librdkafka's read-ahead, which can reach twice the prefetch.
    const auto read_ahead = consumers == 0 ? 0 : config.memory / 3;
    constexpr std::size_t max_prefetch = 512U << 20U;
    const auto budget = config.memory - read_ahead;
    // A route that is stuck leaves the others half.
    return {.prefetch = std::min(read_ahead / 2 / std::max<std::size_t>(consumers, 1), max_prefetch),
            .budget = budget,
            .per_route = config.routes.size() == 1 ? budget : budget / 2};
}

stream::TroubleListener tell_of_trouble(stream::Log log) {
    return [log = std::move(log)](const std::optional<stream::Trouble>& trouble) {
        if (!trouble) return log(LogLevel::info, "running");
        const auto& error = trouble->error;
        log(LogLevel::warning, (trouble->held ? "held at " : "waiting: ") + std::string{error.what()} + " [" +
                                   std::string{to_string(error.code())} + "]");
    };
}

}  // namespace

Bridge::Bridge(const Config& config) : runtime_{stream::start_thread("s2s-runtime")} {
    for (const auto& cluster : config.kafka) kafka_.emplace_back(cluster, make_log());
    stream::call_on(*runtime_, [&] { start_routes(config); });
}

Bridge::~Bridge() {
    stream::call_on(*runtime_, [this] { routes_.clear(); });
}

void Bridge::start_routes(const Config& config) {
    const Context context{{.log = make_log()}};
    std::vector<std::shared_ptr<core::Site>> sites(config.nifi.size());
    const auto host = config.server ? core::open_host(context, *config.server) : nullptr;
    const auto plan = plan_memory(config);
    const core::Budget budget{plan.budget};

    struct Ends {
        const std::string& name;
        stream::Resources resources;
        std::unique_ptr<stream::Source> source{};
        std::unique_ptr<stream::Sink> sink{};
    };
    std::deque<Ends> all;
    for (const auto& route : config.routes) {
        const auto site = [&] {
            auto& shared = sites[route.nifi];
            if (!shared) shared = core::open_site(context, config.nifi[route.nifi].client);
            return shared;
        };
        auto& [name, resources, source, sink] = all.emplace_back(
            Ends{route.name, {*runtime_, budget.open_account(plan.per_route), make_log("route " + route.name + ": ")}});
        if (const auto* from = std::get_if<TopicToPort>(&route.direction)) {
            source = kafka_[route.kafka].source(from->source, route.batch, plan.prefetch, resources);
            sink = route.listen ? nifi::listen_sink(*host, *route.listen, resources)
                                : nifi::sink(site(), route.port, resources);
        } else {
            source = route.listen ? nifi::listen_source(*host, *route.listen, resources)
                                  : nifi::source(site(), route.port, route.batch, resources);
            sink = kafka_[route.kafka].sink(std::get<PortToTopic>(route.direction).sink, resources);
        }
    }
    for (auto& [name, resources, source, sink] : all) {
        routes_.emplace_back(
            name, stream::start_route(std::move(source), std::move(sink), resources, tell_of_trouble(resources.log)));
    }
    if (!host) return;
    host->start();
    make_log()(LogLevel::info, "listening at " + host->url());
}

std::set<std::string> Bridge::drain(std::chrono::milliseconds limit) {
    stream::call_on(*runtime_, [this] {
        const std::scoped_lock lock{mutex_};
        for (const auto& [name, route] : routes_) {
            undrained_.insert(name);
            route->stop([this, drained = name] {
                const std::scoped_lock later{mutex_};
                undrained_.erase(drained);
                drained_.notify_one();
            });
        }
    });
    std::unique_lock lock{mutex_};
    drained_.wait_for(lock, limit, [this] { return undrained_.empty(); });
    return undrained_;
}

}  // namespace s2s::bridge
