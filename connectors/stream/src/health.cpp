#include "health.hpp"

namespace s2s::stream {
namespace {

/// A queue that fills and empties all the time is one trouble, and not many.
constexpr Duration calm_time{2000};
constexpr std::size_t max_told = 100;

}  // namespace

void Health::report(End end, const void* part, const std::optional<Trouble>& trouble) {
    if (trouble) {
        troubled_.insert(part);
        calm_.cancel();
        // The words of one fault vary from try to try, but another record is news.
        const std::string kind{trouble->held ? trouble->error.what() : to_string(trouble->error.code())};
        if (told_.size() < max_told && told_.emplace(end, kind).second) listener_(trouble);
        return;
    }
    troubled_.erase(part);
    if (!troubled_.empty() || calm_.pending()) return;
    if (!told_.empty() && has_run_) {
        calm_.start(calm_time, [this] { say_running(); });
    } else if (!has_run_) {
        say_running();
    }
}

void Health::say_running() {
    has_run_ = true;
    told_.clear();
    listener_(std::nullopt);
}

}  // namespace s2s::stream
