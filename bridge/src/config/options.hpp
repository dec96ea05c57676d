#pragma once

#include "config/config.hpp"

#include <functional>
#include <span>
#include <string>
#include <string_view>

// The one table of options. The reader knows a key only from here.

namespace s2s::bridge {

class Value;

/// Where a key stands. `defaults` takes a route's keys, but for those under `from` and `to`.
enum class Scope { top, nifi, kafka, server, route };

enum class Kind {
    text,
    secret,
    path,
    list,  ///< One text or a list of them.
    map,   ///< Names of the user's choice, each with a text.
    flag,
    count,
    size,
    duration,
    record_text,  ///< Text in which `${name}` is an attribute.
    section,      ///< It holds the keys of another scope.
};

enum class Direction { either, port_to_topic, topic_to_port };

/// The config so far, with the cluster or the route that is being read.
struct Draft {
    Config config{};
    NiFiCluster nifi{};
    KafkaCluster kafka{};
    ServerOptions server{};
    Route route{};
    ServerPort listen{};
    kafka::SourceOptions source{};
    kafka::SinkOptions sink{};
    const Value* chains = nullptr;
    const Value* keys = nullptr;
    std::size_t digest = 0;  ///< Of the settings that were applied since it was cleared, in any order.
};

struct Option {
    Scope scope;
    std::string_view name;  ///< Dotted, and nested by its dots in the file.
    Kind kind;
    std::string_view help;
    std::string preset{};  ///< What holds without it, as a user would write it. Empty where that cannot be written.
    /// Throws `bad_config`. A key that refers to other parts of the file has none, and its section's reader takes it.
    std::function<void(Draft&, const Value&)> apply{};
    Direction direction = Direction::either;  ///< The routes that may have it.
};

std::span<const Option> all_options();

/// As the manual writes it: `memory`, `nifi.tls.ca`, `routes.*.to.key`.
std::string full_name(const Option& option);

}  // namespace s2s::bridge
