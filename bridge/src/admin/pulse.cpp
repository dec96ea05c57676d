#include "admin/pulse.hpp"

#include <algorithm>
#include <numeric>

namespace s2s::bridge {
namespace {

constexpr std::size_t kept_samples = 60;
constexpr std::size_t kept_minutes = 65;
/// A feed that comes in bursts this far apart still looks even.
constexpr std::ptrdiff_t stretch = 5;
constexpr std::size_t minutes_to_learn = 20;
constexpr std::uint64_t far = 4;
/// Fewer records in a stretch differ by chance.
constexpr std::uint64_t telling_count = 100;

}  // namespace

void Pulse::sample(std::uint64_t total) {
    const auto count = total - std::exchange(total_, total);
    samples_.push_back(count);
    if (samples_.size() > kept_samples) samples_.pop_front();
    quiet_for_ = count > 0 ? stream::Duration{} : quiet_for_ + interval;

    this_minute_ += count;
    into_minute_ += interval;
    if (into_minute_ < std::chrono::minutes{1}) return;
    into_minute_ = {};
    minutes_.push_back(std::exchange(this_minute_, 0));
    if (minutes_.size() > kept_minutes) minutes_.pop_front();
    stray_ = judge();
}

std::vector<double> Pulse::rates() const {
    std::vector<double> rates;
    rates.reserve(samples_.size());
    for (const auto count : samples_) {
        rates.push_back(static_cast<double>(count) / std::chrono::duration<double>{interval}.count());
    }
    return rates;
}

Flag Pulse::judge() const {
    if (minutes_.size() < minutes_to_learn) return Flag::none;
    const auto sum_from = [](auto first) { return std::accumulate(first, first + stretch, std::uint64_t{}); };
    const auto latest = minutes_.end() - stretch;
    std::vector<std::uint64_t> past;
    for (auto first = minutes_.begin(); first + stretch <= latest; ++first) past.push_back(sum_from(first));
    std::ranges::sort(past);
    const auto low = past[past.size() / 4];
    const auto high = past[past.size() * 3 / 4];
    const auto recent = sum_from(latest);
    // A feed that is mostly quiet has no rate to stray from.
    if (low > 0 && recent >= telling_count && recent > far * high) return Flag::surge;
    return low >= telling_count && recent * far < low ? Flag::slump : Flag::none;
}

}  // namespace s2s::bridge
