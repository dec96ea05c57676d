#pragma once

#include "admin/pulse.hpp"

#include <s2s/stream/connector.hpp>

namespace s2s::bridge {

/// One route's state through time. It outlives changes to the route, so its counts never go back.
class Vitals {
public:
    Vitals(stream::Time now, stream::Log log) : since_{now}, log_{std::move(log)} {}

    [[nodiscard]] const std::shared_ptr<stream::Meter>& meter() const noexcept { return meter_; }
    [[nodiscard]] const stream::Log& log() const noexcept { return log_; }

    /// `kafka_fault` is what a lookout has seen of the route's cluster.
    void update(const Route& route, const std::optional<Error>& kafka_fault, stream::Time now);

    /// After `update`, once in each `Pulse::interval`.
    void sample(const Route& route);

    [[nodiscard]] RouteStatus status(const Route& route) const;

private:
    [[nodiscard]] State state_when_well() const;
    void enter(State state, std::optional<Error> cause, stream::Time now);

    std::shared_ptr<stream::Meter> meter_ = std::make_shared<stream::Meter>();
    Pulse pulse_;
    std::uint64_t sampled_ = 0;
    State state_ = State::starting;
    bool told_by_lookout_ = false;  ///< The log's last word on the route is the lookout's.
    bool met_kafka_fault_ = false;  ///< The route has itself told of the fault that the lookout sees.
    stream::Time since_;
    std::optional<Error> cause_;
    std::optional<Error> last_error_;
    stream::Time last_error_time_{};
    Flag flag_ = Flag::none;
    stream::Log log_;
};

}  // namespace s2s::bridge
