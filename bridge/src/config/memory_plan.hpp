#pragma once

#include "config/config.hpp"

#include <algorithm>

namespace s2s::bridge {

/// How the config's `memory` is shared out.
struct MemoryPlan {
    std::size_t prefetch = 0;  ///< For each route that reads Kafka.
    std::size_t budget = 0;
    std::size_t per_route = 0;
};

inline MemoryPlan plan_memory(const Config& config) {
    const auto consumers = static_cast<std::size_t>(std::ranges::count_if(config.routes, reads_kafka));
    // A third goes to librdkafka's read-ahead, which can reach twice the prefetch.
    const auto third = config.memory / 3;
    const auto read_ahead = consumers == 0 && !config.has_feeds ? 0 : third;
    constexpr std::size_t max_prefetch = 512U << 20U;
    const auto budget = config.memory - read_ahead;
    // A route that is stuck leaves the others half.
    return {.prefetch = std::min(third / 2 / std::max<std::size_t>(consumers, 1), max_prefetch),
            .budget = budget,
            .per_route = config.routes.size() == 1 && !config.has_feeds ? budget : budget / 2};
}

}  // namespace s2s::bridge
