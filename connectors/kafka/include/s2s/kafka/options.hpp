#pragma once

#include <s2s/stream/name_pattern.hpp>
#include <s2s/stream/template.hpp>

#include <chrono>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace s2s::kafka {

using Properties = std::vector<std::pair<std::string, std::string>>;

struct ClusterOptions {
    std::string name{};       ///< Empty for the default cluster.
    std::string brokers{};    ///< `host:port`, with commas between.
    Properties properties{};  ///< librdkafka's. Each must pass `why_refused` in properties.hpp.
};

/// A name passes if `include` is empty or matches it, and `exclude` does not.
struct HeaderFilter {
    std::vector<stream::NamePattern> include{};
    std::vector<stream::NamePattern> exclude{};
};

/// Where a group that has no offset for a partition begins.
struct Start {
    enum class From { earliest, latest, time };

    From from = From::earliest;
    std::chrono::sys_time<std::chrono::milliseconds> time{};
};

struct SourceOptions {
    std::vector<std::string> topics{};  ///< Names, or patterns in which `*` stands for any text.
    std::string group{};
    Start start{};
    HeaderFilter headers{};
};

struct SinkOptions {
    stream::Template topic{};
    std::vector<stream::NamePattern> allow{};     ///< What a computed topic may be. Ignored for a fixed one.
    std::optional<stream::Template> key{};        ///< Without it, the attribute `kafka.key`. Empty text means no key.
    std::optional<stream::Template> partition{};  ///< Without it, the key decides.
    std::optional<stream::Template> timestamp{};  ///< Milliseconds since 1970. Without it, the time of writing.
    HeaderFilter headers{};
};

}  // namespace s2s::kafka
