#pragma once

#include <s2s/stream/route.hpp>

#include <set>
#include <string>

namespace s2s::stream {

/// Folds what the parts of a route report, again and again, into the few changes that are worth telling.
class Health {
public:
    Health(Executor& executor, TroubleListener listener) : listener_{std::move(listener)}, calm_{executor} {}

    /// `part` is any address that stands for the reporter.
    void report(const void* part, const std::optional<Trouble>& trouble);

private:
    TroubleListener listener_;
    std::set<const void*> troubled_;
    std::set<std::string> told_;
    bool said_running_ = false;
    Timer calm_;
};

}  // namespace s2s::stream
