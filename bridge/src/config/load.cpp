#include "config/load.hpp"

#include "config/clusters.hpp"
#include "config/feeds.hpp"
#include "config/guarantees.hpp"
#include "config/steps.hpp"

#include <s2s/error.hpp>

namespace s2s::bridge {
namespace {

Config read_config(const Value& file, std::string& feed_remarks) {
    Draft draft;
    const Section top{file, Scope::top};
    top.apply_to(draft);
    if (top.has("admin") && !top.has("admin.bind")) draft.config.admin.bind.clear();
    if (const auto* nifi = top.find("nifi")) read_nifi_clusters(*nifi, draft);
    if (const auto* kafka = top.find("kafka")) read_kafka_clusters(*kafka, draft);
    if (const auto* server = top.find("server")) read_server(*server, draft);
    if (top.lacks("kafka")) file.fault("there is no Kafka. Add one, as in kafka: {brokers: \"kafka-1:9092\"}.");

    read_shared_steps(top, draft);
    RouteReader reader{draft, top.find("defaults")};
    const auto* routes = top.find("routes");
    const auto* include = top.find("include");
    const bool has_routes = routes != nullptr ? reader.read_all(*routes) : !top.lacks("routes");
    if (!has_routes && top.lacks("include")) {
        (routes != nullptr ? *routes : file)
            .fault("there is no route. Add one under routes, as in orders: {from: {port: NAME}, to: {topic: NAME}}.");
    }
    const bool serves = reader.needs().server || (include != nullptr && top.has("server"));
    if (top.lacks("nifi") && (reader.needs().nifi || !serves)) {
        file.fault("there is no NiFi. Add one, as in nifi: {url: \"https://nifi-1:8443\"}.");
    }
    draft.config.has_feeds = include != nullptr;
    if (include != nullptr) feed_remarks = read_feeds(*include, reader, draft);
    if (serves || reader.needs().server) {
        draft.config.server = draft.server;
    } else if (const auto* server = top.find("server")) {
        server->warn("has no effect, as no route has listen. Remove it.");
    }
    reserve_own_topics(draft.config);
    return std::move(draft.config);
}

}  // namespace

Loaded load_config(const std::filesystem::path& file, Inputs& inputs) {
    Report report{file.native()};
    const auto sound_feeds = inputs.sound_feeds;
    inputs.files = {};
    inputs.files.add(file);
    yaml::NodePointer root;
    try {
        root = yaml::parse(read_small_file(file), report);
    } catch (const Error& error) {
        report.fault({}, "", error.what());
    }
    std::optional<Config> config;
    std::string feed_remarks;
    if (root) {
        Surroundings surroundings{file, inputs};
        config = read_config(Value{*root, surroundings, report}, feed_remarks);
    }
    if (report.fault_count() == 0) return {std::move(config), report.text() + feed_remarks};
    // What is said of the feeds may only follow from the main file's fault.
    inputs.sound_feeds = sound_feeds;
    return {std::nullopt, report.text(), std::move(config)};
}

Loaded load_config(const std::filesystem::path& file) {
    Inputs inputs;
    return load_config(file, inputs);
}

}  // namespace s2s::bridge
