#pragma once

#include "config/config.hpp"

#include <s2s/kafka/cluster.hpp>
#include <s2s/records/processor.hpp>

// What `run`, `replay` and `try` need in order to give a route its steps.

namespace s2s::bridge {

/// Tables from topics are followed through `kafka`, which must outlive the processor's work.
records::Setting setting_of(const Config& config, const Route& route, const Context& context, kafka::Cluster* kafka,
                            const core::Account& memory, const stream::Log& log);

/// The sink for each of the route's `else` topics, after `first`.
std::unique_ptr<stream::Sink> with_branches(std::unique_ptr<stream::Sink> first, const Route& route,
                                            kafka::Cluster& kafka, const stream::Resources& resources);

}  // namespace s2s::bridge
