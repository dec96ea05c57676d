#include <s2s/stream/meter.hpp>

namespace s2s::stream {

void Meter::take(std::size_t records) {
    const auto again = std::min<std::uint64_t>(records, given_back);
    given_back -= again;
    read += records - again;
    in_hand += records;
}

void Meter::end(const Ending& ending) {
    const auto done = ending.records - ending.given_back;
    const auto diverted = std::min(ending.diverted, done);
    in_hand -= ending.records;
    given_back += ending.given_back;
    dead_letters += diverted;
    delivered += done - diverted;
    bytes += ending.bytes;
    const auto took = std::max(ending.took, Duration{});
    latencies.at(std::ranges::lower_bound(latency_bounds, took.count()) - latency_bounds.begin()) += done;
    latency_sum += took * done;
}

void Meter::drop(std::size_t records) {
    take(records);
    in_hand -= records;
    filtered += records;
}

}  // namespace s2s::stream
