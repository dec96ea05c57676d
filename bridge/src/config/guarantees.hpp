#pragma once

#include "config/config.hpp"

#include <optional>

// A route's `delivery` and `dead_letter`, and the topics that follow from them.

namespace s2s::bridge {

class Section;
class Value;

Delivery read_delivery(const Value& value);
std::string read_folder(const Value& value);
std::chrono::milliseconds read_chunk_wait(const Value& value);

/// Reports what the route cannot keep. `place` is the route in the file.
void check_guarantees(const Value& place, const Section& section, const Route& route);

/// Keeps patterns and computed names away from ledgers and dead letters.
void reserve_own_topics(Config& config);

/// Nothing, for a route that is at least once.
std::optional<kafka::LedgerOptions> ledger_of(const Config& config, const Route& route);

/// Nothing, unless the route's dead letters go to a topic.
std::optional<kafka::SinkOptions> dead_letter_topic_of(const Route& route);

}  // namespace s2s::bridge
