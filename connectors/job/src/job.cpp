#include "operators.hpp"

#include <s2s/core/text.hpp>
#include <s2s/kafka/cluster.hpp>
#include <s2s/kafka/properties.hpp>
#include <s2s/nifi/listen.hpp>
#include <s2s/nifi/ports.hpp>
#include <s2s/records/processor.hpp>
#include <s2s/stream/route.hpp>

#include <iostream>

namespace s2s::stream {
namespace {

/// NiFi takes up to 46 seconds to notice that the client of an HTTP transaction is dead.
constexpr Duration return_time{60'000};

[[noreturn]] void refuse(const Endpoint& endpoint, const std::string& why) {
    throw Error{ErrorCode::bad_config, core::in_quotes(endpoint.name) + ' ' + why};
}

void print_warning(LogLevel level, std::string_view text) {
    if (level == LogLevel::warning) std::cerr << std::string{text} + '\n';
}

/// A job's threads, connections and routes, for as long as it runs.
class Running {
public:
    Running(const JobOptions& options, std::function<void(std::exception_ptr)> failed)
        : options_{options},
          failed_{std::move(failed)},
          log_{options.log ? options.log : print_warning},
          context_{{.log = log_}},
          budget_{options.memory} {}
    Running(const Running&) = delete;
    Running& operator=(const Running&) = delete;
    ~Running() {
        call_on(*runtime_, [this] { routes_.clear(); });
    }

    void start(const std::vector<std::shared_ptr<detail::Plan>>& plans) {
        call_on(*runtime_, [&] {
            for (const auto& plan : plans) routes_.push_back(start_route_of(plan));
        });
        for (const auto& [bind, host] : hosts_) host->start();
    }

    void stop(const std::function<void()>& drained) {
        call_on(*runtime_, [&] {
            for (const auto& route : routes_) route->stop(drained);
        });
    }

private:
    [[nodiscard]] Resources lend(const std::string& name) const {
        return {*runtime_, budget_.open_account(options_.memory / 2),
                [log = log_, prefix = core::printable(name) + ": "](LogLevel level, std::string_view text) {
                    log(level, prefix + std::string{text});
                }};
    }

    std::unique_ptr<Route> start_route_of(const std::shared_ptr<detail::Plan>& plan) {
        const auto& name = plan->source.name;
        const auto resources = lend(name);
        const auto max_hold = max_hold_of(*plan, options_);
        auto operators = make_operators(plan, {resources.memory, max_hold, failed_, return_time});
        auto& thread = steps_.next();
        auto source = source_at(plan->source, lend(name));
        if (records::does_anything(plan->pipeline)) {
            const auto own = lend(name);
            auto processor = records::make_processor(plan->pipeline, setting_of(*plan, own));
            source = through(std::move(source), std::move(processor), records::traits_of(plan->pipeline), thread, own);
        }
        source = through(std::move(source), std::move(operators),
                         {.max_whole_size = options_.memory / 4, .hold_time = max_hold}, thread, resources);
        std::vector<std::unique_ptr<Sink>> sinks;
        sinks.reserve(plan->sinks.size());
        for (const auto& sink : plan->sinks) sinks.push_back(sink_at(sink, resources));
        return start_route(std::move(source), branching(std::move(sinks)), resources, log_trouble(resources.log),
                           {options_.name.empty() ? "job" : options_.name, dead_letters(resources)});
    }

    records::Setting setting_of(const detail::Plan& plan, const Resources& resources) {
        const auto* topic = std::get_if<detail::Topic>(&plan.source.place);
        return {.memory = resources.memory,
                .log = resources.log,
                .from_kafka = topic != nullptr,
                .to_nifi = true,  // So that Avro carries its schema.
                .has_dead_letters = options_.dead_letter.has_value()};
    }

    std::unique_ptr<Source> source_at(const Endpoint& endpoint, const Resources& resources) {
        if (const auto* nifi = std::get_if<ClientOptions>(&endpoint.place)) {
            return nifi::source(core::open_site(context_, *nifi), endpoint.name, nifi->batch, resources);
        }
        if (const auto* listen = std::get_if<detail::Listen>(&endpoint.place)) {
            return nifi::listen_sources(host_for(listen->server), listen->port, resources)();
        }
        const auto* topic = std::get_if<detail::Topic>(&endpoint.place);
        if (topic == nullptr) refuse(endpoint, "is a folder, which is only for dead letters.");
        const auto& group = topic->options.group;
        // Two jobs with one default would share a group, and each would see a part of the records.
        if (group.empty() && options_.name.empty()) refuse(endpoint, "needs a group. Give it one, or name the job.");
        return cluster_for(topic->kafka)
            .source({.topics = {endpoint.name},
                     .group = group.empty() ? "s2s." + options_.name + "." + endpoint.name : group},
                    {}, options_.memory / 8, resources);
    }

    std::unique_ptr<Sink> sink_at(const Endpoint& endpoint, const Resources& resources, bool chunk = false) {
        if (const auto* nifi = std::get_if<ClientOptions>(&endpoint.place)) {
            return nifi::sink(core::open_site(context_, *nifi), endpoint.name, resources);
        }
        if (const auto* listen = std::get_if<detail::Listen>(&endpoint.place)) {
            return nifi::listen_sink(host_for(listen->server), listen->port, resources);
        }
        const auto* topic = std::get_if<detail::Topic>(&endpoint.place);
        if (topic == nullptr) refuse(endpoint, "is a folder, which is only for dead letters.");
        const Template name{endpoint.name};
        if (!name.fixed()) refuse(endpoint, "is computed. Use filter() and a to() for each topic.");
        return cluster_for(topic->kafka).sink({.topic = name, .chunk = chunk}, resources);
    }

    std::shared_ptr<Sink> dead_letters(const Resources& resources) {
        const auto& place = options_.dead_letter;
        if (!place) return nullptr;
        if (std::holds_alternative<detail::Folder>(place->place)) return folder_sink(place->name, *runtime_);
        if (!std::holds_alternative<detail::Topic>(place->place))
            refuse(*place, "is a port. Dead letters go to a topic or a folder.");
        return sink_at(*place, resources, true);
    }

    kafka::Cluster& cluster_for(const KafkaOptions& options) {
        for (const auto& [name, value] : options.properties) {
            if (const auto why = kafka::why_refused(name, value)) {
                throw Error{ErrorCode::bad_config, "Kafka property " + core::in_quotes(name) + " " + *why};
            }
        }
        const kafka::ClusterOptions cluster{.brokers = options.brokers, .properties = options.properties};
        return clusters_.try_emplace({options.brokers, options.properties}, cluster, log_).first->second;
    }

    core::Host& host_for(const ServerOptions& options) {
        auto& host = hosts_[options.bind];
        if (!host) host = core::open_host(context_, options);
        return *host;
    }

    const JobOptions& options_;
    std::function<void(std::exception_ptr)> failed_;
    Log log_;
    std::unique_ptr<Executor> runtime_ = start_thread("s2s-runtime");
    Context context_;
    core::Budget budget_;
    std::map<std::string, std::shared_ptr<core::Host>> hosts_;
    std::map<std::pair<std::string, kafka::Properties>, kafka::Cluster> clusters_;
    StepThreads steps_;
    std::vector<std::unique_ptr<Route>> routes_;
};

}  // namespace

Job::Job(JobOptions options) : state_{new State{std::move(options)}} {}

Job::~Job() = default;

Stream<FlowFile> Job::from(Endpoint source, records::Pipeline pipeline) {
    if (pipeline.from.type == records::FormatType::avro_confluent ||
        pipeline.to.type == records::FormatType::avro_confluent) {
        throw Error{ErrorCode::bad_config,
                    "A job has no schema registry, and so no avro_confluent. Use avro, or a route of the bridge."};
    }
    const auto plan = std::make_shared<detail::Plan>(detail::Plan{std::move(source), std::move(pipeline)});
    state_->plans.push_back(plan);
    return {plan, plan->root};
}

bool Job::run() {
    auto& state = *state_;
    state.begin();
    Running running{state.options, [&state](std::exception_ptr failure) {
                        const std::scoped_lock lock{state.mutex};
                        if (!state.failure) state.failure = std::move(failure);
                        state.changed.notify_all();
                    }};
    running.start(state.plans);

    std::unique_lock lock{state.mutex};
    state.changed.wait(lock, [&] { return state.stopping || state.failure; });
    state.undrained = state.plans.size();
    lock.unlock();
    running.stop([&state] {
        const std::scoped_lock later{state.mutex};
        --state.undrained;
        state.changed.notify_all();
    });
    lock.lock();
    state.changed.wait_for(lock, state.options.drain_time, [&] { return state.undrained == 0 || state.failure; });
    if (state.failure) std::rethrow_exception(state.failure);
    return state.undrained == 0;
}

void Job::stop() noexcept {
    const std::scoped_lock lock{state_->mutex};
    state_->stopping = true;
    state_->changed.notify_all();
}

}  // namespace s2s::stream
