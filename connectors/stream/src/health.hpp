#pragma once

#include <s2s/stream/route.hpp>

#include <map>
#include <set>
#include <string>
#include <utility>

namespace s2s::stream {

/// Folds what the parts of a route report, again and again, into the few changes that are worth telling.
class Health {
public:
    /// The route does not count as running until `source` has reported.
    Health(const Resources& resources, const Source& source, TroubleListener listener);

    /// `part` is any address that stands for the reporter.
    void report(End end, const void* part, const std::optional<Trouble>& trouble);

private:
    void show_worst();
    void say_running();

    TroubleListener listener_;
    std::shared_ptr<Meter> meter_;
    /// With how near each is to the cause. A source that has not reported yet has no trouble to show.
    std::map<const void*, std::pair<int, std::optional<Trouble>>> troubled_;
    std::set<std::pair<End, std::string>> told_;
    Timer calm_;
};

}  // namespace s2s::stream
