#include "run/bridge.hpp"

#include "config/memory_plan.hpp"
#include "run/log.hpp"
#include "run/route_plan.hpp"

#include <s2s/nifi/listen.hpp>
#include <s2s/nifi/ports.hpp>

#include <unistd.h>

#include <map>

namespace s2s::bridge {
namespace {

/// Longer than a route waits for the record to come again.
constexpr std::chrono::seconds skip_time{40};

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
    std::map<std::size_t, std::shared_ptr<core::Site>> sites;
    const auto host = config.server ? core::open_host(context, *config.server) : nullptr;
    const auto plan = plan_memory(config);
    const core::Budget budget{plan.budget};

    std::deque<RoutePlan> plans;
    for (const auto& route : config.routes) {
        auto& site = sites[route.nifi];
        if (!site && !route.listen) site = core::open_site(context, config.nifi[route.nifi].client);
        auto& cluster = kafka_[route.kafka];
        const stream::Resources resources{*runtime_, budget.open_account(plan.per_route),
                                          make_log("route " + route.name + ": ")};
        auto& ends = plans.emplace_back(config, route, cluster, resources);
        if (const auto* from = std::get_if<TopicToPort>(&route.direction)) {
            ends.join(cluster.source(from->source, route.batch, plan.prefetch, resources),
                      route.listen ? nifi::listen_sink(*host, *route.listen, resources)
                                   : nifi::sink(site, route.port, resources));
        } else if (route.listen) {
            ends.join(nifi::listen_sources(*host, *route.listen, resources),
                      std::get<PortToTopic>(route.direction).sink);
        } else {
            ends.join([=] { return nifi::source(site, route.port, route.batch, resources); },
                      std::get<PortToTopic>(route.direction).sink);
        }
    }
    for (auto& ends : plans) routes_.emplace_back(ends.name(), ends.start(tell_of_trouble(ends.log())));
    if (!host) return;
    host->start();
    make_log()(LogLevel::info, "listening at " + host->url());
}

Result<void> Bridge::skip(const SkipRequest& request) {
    if (!request.folder.empty() && access(request.folder.c_str(), W_OK | X_OK) != 0) {
        return Error{ErrorCode::io_error, "The bridge's user cannot write to that folder. Name one that it can."};
    }
    std::promise<Result<void>> promise;
    auto outcome = promise.get_future();
    runtime_->post([this, request, promise = std::move(promise)]() mutable {
        const auto found = std::ranges::find(routes_, request.route, &decltype(routes_)::value_type::first);
        if (found == routes_.end()) return promise.set_value(Error{ErrorCode::misuse, "The bridge has no such route."});
        std::shared_ptr<stream::Sink> folder;
        if (!request.folder.empty()) folder = stream::folder_sink(request.folder, *runtime_);
        found->second->skip(
            request.record, std::move(folder),
            [promise = std::move(promise)](Result<void> done) mutable { promise.set_value(std::move(done)); });
    });
    try {
        if (outcome.wait_for(skip_time) == std::future_status::ready) return outcome.get();
        return Error{ErrorCode::timeout, "The record is not saved yet. The bridge keeps trying, and its log says why."};
    } catch (const std::future_error&) {
        return Error{ErrorCode::cancelled, "The route has begun anew meanwhile. If it is still held, try again."};
    }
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
