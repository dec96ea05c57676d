#pragma once

#include "client/node.hpp"

#include <random>

namespace s2s::core {

/// A random order in which pushes favour nodes with short queues, and pulls those with long ones. The counts are old
/// and cover a whole node, so every node keeps a share.
Nodes order_by_load(Nodes nodes, PortType type, std::minstd_rand& random);

/// An order that depends only on the affinity and the nodes' names, so a node that comes or goes moves no other's work.
Nodes order_by_affinity(Nodes nodes, std::string_view affinity);

}  // namespace s2s::core
