#pragma once

#include "config/options.hpp"

namespace s2s::bridge {

/// Each takes one mapping or a list of them, and adds to `draft.config` even those with faults, so that the routes
/// that name them are not blamed too. They load the TLS files, and connect nowhere.
void read_nifi_clusters(const Value& value, Draft& draft);
void read_kafka_clusters(const Value& value, Draft& draft);

/// Into `draft.server`. It binds nothing.
void read_server(const Value& value, Draft& draft);

}  // namespace s2s::bridge
