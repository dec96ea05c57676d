#pragma once

#include "config/value.hpp"

#include <s2s/stream/name_pattern.hpp>

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

// Each reads one kind of value, and throws `bad_config`. Those for lists report every bad item themselves.

namespace s2s::bridge {

/// Whether it has only what Kafka allows in a topic, and `extra`.
bool is_plain_name(std::string_view name, std::string_view extra = "") noexcept;

/// Names of bridges, clusters and routes become part of Kafka's names, so they keep to its characters.
void check_name(std::string_view name, const std::string& shown);
std::string read_name(const Value& value);

std::uint64_t read_count(const Value& value);
std::uint64_t read_size(const Value& value, std::uint64_t least);
std::chrono::milliseconds read_duration(const Value& value);
/// Gives the choice as it is spelled in the list.
std::string read_choice(const Value& value, const std::vector<std::string_view>& choices);

using ItemCheck = std::function<void(const Value& item, std::string_view text)>;
std::vector<std::string> read_texts(const Value& value, const ItemCheck& check = {});

/// A mapping, as `key=value` texts.
std::vector<std::string> read_pairs(const Value& value);

std::string with_commas(const std::vector<std::string>& items);
std::vector<stream::NamePattern> as_patterns(const std::vector<std::string>& texts);

}  // namespace s2s::bridge
