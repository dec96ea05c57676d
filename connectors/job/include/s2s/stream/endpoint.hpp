#pragma once

#include <s2s/options.hpp>
#include <s2s/server_options.hpp>

#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace s2s::stream {

struct KafkaOptions {
    std::string brokers{};                                          ///< `host:port`, with commas between.
    std::vector<std::pair<std::string, std::string>> properties{};  ///< librdkafka's, as in the bridge's config.
};

struct TopicOptions {
    std::string group{};  ///< For reading. Without it, `s2s.JOB.TOPIC`.
};

namespace detail {

struct Folder {};

struct Topic {
    KafkaOptions kafka;
    TopicOptions options;
};

struct Listen {
    ServerOptions server;
    ServerPort port;
};

}  // namespace detail

/// Where FlowFiles come from or go to. Make one with the functions below.
struct Endpoint {
    std::string name;
    std::variant<ClientOptions, detail::Topic, detail::Listen, detail::Folder> place;
};

/// A NiFi's port, by name or id.
inline Endpoint port(ClientOptions nifi, std::string name) {
    return {std::move(name), std::move(nifi)};
}

/// Headers are attributes, and the key is the attribute `kafka.key`.
inline Endpoint topic(KafkaOptions kafka, std::string name, TopicOptions options = {}) {
    return {std::move(name), detail::Topic{std::move(kafka), std::move(options)}};
}

/// A port of the job's own server. Ports with one `bind` share the server of the first.
inline Endpoint listen(ServerOptions server, const ServerPort& port) {
    return {port.name, detail::Listen{std::move(server), port}};
}

/// Only for dead letters.
inline Endpoint folder(std::string path) {
    return {std::move(path), detail::Folder{}};
}

}  // namespace s2s::stream
