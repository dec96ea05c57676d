#include "config/load.hpp"

#include "config/clusters.hpp"
#include "config/guarantees.hpp"
#include "config/routes.hpp"
#include "config/section.hpp"

#include <s2s/error.hpp>

namespace s2s::bridge {
namespace {

Config read_config(const Value& file) {
    Draft draft;
    const Section top{file, Scope::top};
    top.apply_to(draft);
    if (const auto* nifi = top.find("nifi")) read_nifi_clusters(*nifi, draft);
    if (const auto* kafka = top.find("kafka")) read_kafka_clusters(*kafka, draft);
    if (const auto* server = top.find("server")) read_server(*server, draft);
    if (top.lacks("kafka")) file.fault("there is no Kafka. Add one, as in kafka: {brokers: \"kafka-1:9092\"}.");
    const auto needs = read_routes(file, top, draft);
    if (top.lacks("nifi") && (needs.nifi || !needs.server)) {
        file.fault("there is no NiFi. Add one, as in nifi: {url: \"https://nifi-1:8443\"}.");
    }
    if (needs.server) {
        draft.config.server = draft.server;
    } else if (const auto* server = top.find("server")) {
        server->warn("has no effect, as no route has listen. Remove it.");
    }
    reserve_own_topics(draft.config);
    return std::move(draft.config);
}

}  // namespace

Loaded load_config(const std::filesystem::path& file) {
    Report report{file.native()};
    yaml::NodePointer root;
    try {
        root = yaml::parse(read_small_file(file), report);
    } catch (const Error& error) {
        report.fault({}, "", error.what());
    }
    std::optional<Config> config;
    if (root) {
        Surroundings surroundings{file};
        config = read_config(Value{*root, surroundings, report});
    }
    if (report.fault_count() > 0) config.reset();
    return {std::move(config), report.text()};
}

}  // namespace s2s::bridge
