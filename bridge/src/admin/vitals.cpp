#include "admin/vitals.hpp"

#include <s2s/core/text.hpp>
#include <s2s/core/units.hpp>
#include <s2s/records/processor.hpp>
#include <s2s/stream/route.hpp>

namespace s2s::bridge {
namespace {

constexpr stream::Duration flowing_lasts{10'000};

std::uint64_t done_by(const stream::Meter& meter) {
    return meter.delivered + meter.dead_letters + meter.filtered;
}

/// Nothing, if the cause says only that one of the ends is down.
std::optional<State> state_by_cause(const stream::Trouble& trouble) {
    if (trouble.held) return State::held;
    switch (trouble.error.code()) {
        case ErrorCode::port_stopped: return State::port_stopped;
        case ErrorCode::destination_full: return State::queue_full;
        case ErrorCode::unreachable:
        case ErrorCode::timeout:
        case ErrorCode::connection_lost:
        case ErrorCode::protocol_error:
        case ErrorCode::checksum_mismatch:
        case ErrorCode::server_error:
        case ErrorCode::cancelled: return std::nullopt;
        default: return State::refused;
    }
}

bool is_at_kafkas_end(const stream::Trouble& trouble, const Route& route) {
    return (trouble.end == stream::End::source) == reads_kafka(route);
}

State state_for(const stream::Trouble& trouble, const Route& route) {
    if (const auto state = state_by_cause(trouble)) return *state;
    if (is_at_kafkas_end(trouble, route)) return State::kafka_down;
    // A port of our own is silent only when no client takes its data.
    return route.listen ? State::queue_full : State::nifi_down;
}

/// The topics for `else` and for dead letters count as the route's sink, though its data goes to a port.
bool may_be_of_a_side_topic(const stream::Trouble& trouble, const Route& route) {
    const bool has_side_topic = !route.else_topics.empty() || !route.dead_letter.topic.empty();
    return reads_kafka(route) && has_side_topic && !state_by_cause(trouble);
}

std::string port_end(const Route& route) {
    return route.listen ? "listen " + core::printable(route.listen->name) : "port " + core::printable(route.port);
}

std::string topic_end(const Route& route) {
    const auto* reading = std::get_if<TopicToPort>(&route.direction);
    if (reading == nullptr)
        return "topic " + core::printable(std::get<PortToTopic>(route.direction).sink.topic.shown());
    std::string topics;
    for (const auto& topic : reading->source.topics) topics += (topics.empty() ? "" : ", ") + topic;
    return "topic " + core::printable(topics);
}

std::vector<std::string> steps_of(const records::Pipeline& pipeline) {
    std::vector<std::string> steps;
    if (pipeline.from.type != records::FormatType::none)
        steps.push_back("split " + std::string{name_of(pipeline.from.type)});
    for (const auto& step : pipeline.steps) steps.emplace_back(records::name_of(step));
    if (pipeline.to.type != records::FormatType::none)
        steps.push_back("write " + std::string{name_of(pipeline.to.type)});
    if (pipeline.merge) steps.emplace_back("merge");
    return steps;
}

std::string words_for(Flag flag, const Route& route) {
    switch (flag) {
        case Flag::silent: return "silent: no record for " + core::format_duration(route.silent_after.value());
        case Flag::surge: return "surge: far more records in the last minutes than in the hour before";
        case Flag::slump: return "slump: far fewer records in the last minutes than in the hour before";
        case Flag::none: break;
    }
    return "is no longer flagged";
}

}  // namespace

void Vitals::update(const Route& route, const std::optional<Error>& kafka_fault, stream::Time now) {
    const bool was_told = std::exchange(told_by_lookout_, false);
    if (!kafka_fault) met_kafka_fault_ = false;
    if (route.paused) return enter(State::paused, std::nullopt, now);
    if (const auto& trouble = meter_->trouble) {
        const bool is_kafkas = kafka_fault && may_be_of_a_side_topic(*trouble, route);
        if (is_kafkas || is_at_kafkas_end(*trouble, route)) met_kafka_fault_ = true;
        if (is_kafkas) return enter(State::kafka_down, kafka_fault, now);
        return enter(state_for(*trouble, route), trouble->error, now);
    }
    // The lookout's news can be older than the route's own.
    const bool moves = done_by(*meter_) > sampled_ || (pulse_.quiet_for() == stream::Duration{} && sampled_ > 0);
    if (kafka_fault && !moves) {
        // The route itself logs only what it runs into.
        told_by_lookout_ = !met_kafka_fault_;
        if (told_by_lookout_ && !was_told) log_(LogLevel::warning, describe(stream::Trouble{*kafka_fault}));
        const auto kafka_end = reads_kafka(route) ? stream::End::source : stream::End::sink;
        return enter(state_for({*kafka_fault, false, kafka_end}, route), kafka_fault, now);
    }
    if (was_told && meter_->has_run) log_(LogLevel::info, stream::describe(std::nullopt));
    enter(state_when_well(), std::nullopt, now);
}

State Vitals::state_when_well() const {
    if (meter_->standing_by) return State::standing_by;
    const bool moves =
        meter_->in_hand > 0 || done_by(*meter_) > sampled_ || (sampled_ > 0 && pulse_.quiet_for() < flowing_lasts);
    if (meter_->has_run) return moves ? State::flowing : State::idle;
    return meter_->in_hand > 0 ? State::flowing : State::starting;
}

void Vitals::enter(State state, std::optional<Error> cause, stream::Time now) {
    if (std::exchange(state_, state) != state) since_ = now;
    cause_ = std::move(cause);
    if (!cause_) return;
    last_error_ = cause_;
    last_error_time_ = now;
}

void Vitals::sample(const Route& route) {
    sampled_ = done_by(*meter_);
    pulse_.sample(sampled_);
    auto flag = route.silent_after && pulse_.quiet_for() >= *route.silent_after ? Flag::silent : pulse_.stray();
    // The state says more than a flag would.
    if (state_ != State::flowing && state_ != State::idle) flag = Flag::none;
    if (std::exchange(flag_, flag) == flag) return;
    log_(flag == Flag::none ? LogLevel::info : LogLevel::warning, words_for(flag, route));
}

RouteStatus Vitals::status(const Route& route) const {
    return {.name = route.name,
            .from = reads_kafka(route) ? topic_end(route) : port_end(route),
            .steps = steps_of(route.pipeline),
            .to = reads_kafka(route) ? port_end(route) : topic_end(route),
            .delivery = route.delivery,
            .state = state_,
            .since = since_,
            .cause = cause_,
            .last_error = last_error_,
            .last_error_time = last_error_time_,
            .flag = flag_,
            .meter = *meter_,
            .rates = pulse_.rates()};
}

}  // namespace s2s::bridge
