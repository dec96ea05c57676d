#include "health.hpp"

namespace s2s::stream {
namespace {

/// A queue that fills and empties all the time is one trouble, and not many.
constexpr Duration calm_time{2000};
constexpr std::size_t max_told = 100;

/// A source suffers from its sink's trouble too, and knows less about it.
int nearness(End reporter, const Trouble& trouble) {
    if (trouble.held) return 3;
    return reporter == End::sink ? 2 : 1;
}

}  // namespace

Health::Health(const Resources& resources, const Source& source, TroubleListener listener)
    : listener_{std::move(listener)}, meter_{resources.meter}, calm_{resources.runtime} {
    troubled_[&source] = {};
    meter_->has_run = false;
    meter_->standing_by = false;
    meter_->trouble.reset();
}

void Health::report(End end, const void* part, const std::optional<Trouble>& trouble) {
    if (trouble) {
        troubled_[part] = {nearness(end, *trouble), Trouble{trouble->error, trouble->held, trouble->end.value_or(end)}};
        show_worst();
        calm_.cancel();
        // The words of one fault vary from try to try, but another record is news.
        const std::string kind{trouble->held ? trouble->error.what() : to_string(trouble->error.code())};
        if (told_.size() < max_told && told_.emplace(end, kind).second) listener_(trouble);
        return;
    }
    if (troubled_.erase(part) > 0) show_worst();
    if (!troubled_.empty() || calm_.pending()) return;
    if (!told_.empty() && meter_->has_run) {
        calm_.start(calm_time, [this] { say_running(); });
    } else if (!meter_->has_run) {
        say_running();
    }
}

void Health::show_worst() {
    const auto worst = std::ranges::max_element(troubled_, {}, [](const auto& part) { return part.second.first; });
    if (worst != troubled_.end()) meter_->trouble = worst->second.second;
}

void Health::say_running() {
    meter_->has_run = true;
    meter_->trouble.reset();
    told_.clear();
    listener_(std::nullopt);
}

}  // namespace s2s::stream
