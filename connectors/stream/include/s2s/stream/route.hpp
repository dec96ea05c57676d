#pragma once

#include <s2s/stream/connector.hpp>

#include <functional>
#include <memory>
#include <optional>

namespace s2s::stream {

/// Hears of each trouble once while the route stays troubled. Nothing means that it runs: at first, or again.
using TroubleListener = std::function<void(const std::optional<Trouble>&)>;

/// A source joined to a sink. It reads nothing until the sink is ready, and tries each record until it is delivered
/// or recalled. It is made, used and destroyed on the runtime's executor. Destroying it loses nothing.
class Route {
public:
    virtual ~Route() = default;

    /// `drained` runs when a new route in this one's place would repeat nothing. The caller bounds the wait.
    virtual void stop(Task drained) = 0;
};

std::unique_ptr<Route> start_route(std::unique_ptr<Source> source, std::unique_ptr<Sink> sink, Resources resources,
                                   TroubleListener listener);

}  // namespace s2s::stream
