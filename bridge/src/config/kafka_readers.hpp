#pragma once

#include "config/value.hpp"

#include <s2s/kafka/options.hpp>

#include <cstdint>

// As readers.hpp, for the values that Kafka has rules about.

namespace s2s::bridge {

std::string read_brokers(const Value& value);
kafka::Properties read_properties(const Value& value);

/// Names or patterns.
std::vector<std::string> read_topics(const Value& value);
kafka::Start read_start(const Value& value);

std::string read_one_topic(const Value& value);
stream::Template read_target_topic(const Value& value);
stream::Template read_key(const Value& value);
stream::Template read_number(const Value& value, std::uint64_t most);

}  // namespace s2s::bridge
