#pragma once

#include <s2s/stream/connector.hpp>

#include <functional>
#include <memory>
#include <optional>

namespace s2s::stream {

/// Hears of each trouble once while the route stays troubled. Nothing means that it runs: at first, or again.
using TroubleListener = std::function<void(const std::optional<Trouble>&)>;

/// As a log tells it.
std::string describe(const std::optional<Trouble>& trouble);
TroubleListener log_trouble(Log log);

/// What becomes of records that can never be delivered.
struct Diversion {
    std::string route{};           ///< The name that their letters carry.
    std::shared_ptr<Sink> sink{};  ///< Takes their letters. With none, such a record holds the route.
};

/// A source joined to a sink. It reads nothing until the sink is ready, and tries each record until it is delivered
/// or recalled. It is made, used and destroyed on the runtime's executor. Destroying it loses nothing.
class Route {
public:
    virtual ~Route() = default;

    /// `drained` runs when a new route in this one's place would repeat nothing. The caller bounds the wait.
    virtual void stop(Task drained) = 0;

    /// Moves past a record that it is held at, by the source's name for it. Its letter goes to `keep_in`, or with none
    /// it is discarded. Gives `misuse` for any other record. `done` is dropped if the route ends first.
    virtual void skip(std::string record, std::shared_ptr<Sink> keep_in, Callback<void> done) = 0;
};

std::unique_ptr<Route> start_route(std::unique_ptr<Source> source, std::unique_ptr<Sink> sink, Resources resources,
                                   TroubleListener listener, Diversion diversion = {});

}  // namespace s2s::stream
