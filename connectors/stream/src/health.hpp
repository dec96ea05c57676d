#pragma once

#include <s2s/stream/route.hpp>

#include <set>
#include <string>
#include <utility>

namespace s2s::stream {

enum class End { source, sink };

/// Folds what the parts of a route report, again and again, into the few changes that are worth telling.
class Health {
public:
    /// The route does not count as running until `source` has reported.
    Health(Executor& executor, const Source& source, TroubleListener listener)
        : listener_{std::move(listener)}, troubled_{&source}, calm_{executor} {}

    /// `part` is any address that stands for the reporter.
    void report(End end, const void* part, const std::optional<Trouble>& trouble);

private:
    void say_running();

    TroubleListener listener_;
    std::set<const void*> troubled_;
    std::set<std::pair<End, std::string>> told_;
    bool has_run_ = false;
    Timer calm_;
};

}  // namespace s2s::stream
