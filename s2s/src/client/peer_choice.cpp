#include "client/peer_choice.hpp"

#include <algorithm>
#include <cmath>

namespace s2s::core {
namespace {

/// Added to every count, so that 0 against 3 is no reason to favour a node.
constexpr double noise_floor = 100;
constexpr double evenly_shared = 0.2;

/// FNV-1a with a final mix. It must never change: two releases that differ would split one partition between nodes.
std::uint64_t stable_hash(std::string_view text) noexcept {
    std::uint64_t hash = 0xCBF29CE484222325;
    for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001B3;
    hash = (hash ^ (hash >> 30U)) * 0xBF58476D1CE4E5B9;
    hash = (hash ^ (hash >> 27U)) * 0x94D049BB133111EB;
    return hash ^ (hash >> 31U);
}

template <class Rank>
Nodes sorted_by(Nodes nodes, Rank rank) {
    std::multimap<decltype(rank(*nodes.front())), std::shared_ptr<Node>> ranked;
    for (auto& node : nodes) ranked.emplace(rank(*node), node);
    std::ranges::transform(ranked, nodes.begin(), [](const auto& entry) { return entry.second; });
    return nodes;
}

}  // namespace

Nodes order_by_load(Nodes nodes, PortType type, std::minstd_rand& random) {
    if (nodes.size() < 2) return nodes;
    const auto appeal = [type](const Node& node) {
        const auto load = static_cast<double>(node.listed.queued) + noise_floor;
        return type == PortType::output ? load : 1 / load;
    };
    double total = 0;
    for (const auto& node : nodes) total += appeal(*node);
    const auto floor = evenly_shared / static_cast<double>(nodes.size());
    // The first of several exponential waits to end is drawn in proportion to its rate.
    return sorted_by(std::move(nodes), [&](const Node& node) {
        return std::exponential_distribution<>{floor + (1 - evenly_shared) * appeal(node) / total}(random);
    });
}

Nodes order_by_affinity(Nodes nodes, std::string_view affinity) {
    // The host counts first, so that RAW and HTTP, whose ports differ, agree.
    const auto prefix = std::string{affinity} + '\n';
    return sorted_by(std::move(nodes), [&](const Node& node) {
        const auto& address = node.listed.address;
        return std::pair{stable_hash(prefix + address.host), stable_hash(prefix + address.text())};
    });
}

}  // namespace s2s::core
