#include "config/pipeline.hpp"

namespace s2s::bridge {

records::Setting setting_of(const Config& config, const Route& route, const Context& context, kafka::Cluster* kafka,
                            const core::Account& memory, const stream::Log& log) {
    records::Setting setting{.memory = memory,
                             .log = log,
                             .from_kafka = reads_kafka(route),
                             .to_nifi = reads_kafka(route),
                             .has_dead_letters = !route.dead_letter.topic.empty() || !route.dead_letter.folder.empty(),
                             .has_ledger = route.delivery != Delivery::at_least_once,
                             .sink_fields = route.sink_fields};
    if (const auto* writing = std::get_if<PortToTopic>(&route.direction)) {
        if (const auto topic = writing->sink.topic.fixed()) setting.subject = std::string{*topic} + "-value";
    } else {
        setting.batch_count = route.batch.count;
    }
    if (const auto& registry = config.kafka[route.kafka].registry) {
        setting.registry = std::make_shared<const core::WebClient>(context, *registry, core::WebClient::Service::other);
    }
    // A ledger route makes its steps anew at each takeover, and keeps its tables.
    const auto tables = std::make_shared<std::map<std::string, std::shared_ptr<records::Table>>>();
    setting.follow = [kafka, tables, log](const std::string& topic) {
        auto& table = (*tables)[topic];
        if (table) return table;
        table = std::make_shared<records::Table>();
        if (kafka == nullptr) {
            log(LogLevel::warning, "The table from the topic " + topic + " is taken to be empty.");
            table->set_fault(std::nullopt);
            return table;
        }
        // As `too_large`, it would count as the fault of the record that is looked up.
        const auto state = [table, topic](const std::optional<Error>& fault) {
            if (!fault) return table->set_fault(std::nullopt);
            table->set_fault(Error{ErrorCode::io_error, "The table from the topic " + topic + ": " + fault->what()});
        };
        kafka->follow(topic, {.record = [table](auto key, auto value) { table->put(key, value); }, .state = state});
        return table;
    };
    return setting;
}

std::unique_ptr<stream::Sink> with_branches(std::unique_ptr<stream::Sink> first, const Route& route,
                                            kafka::Cluster& kafka, const stream::Resources& resources) {
    std::vector<std::unique_ptr<stream::Sink>> sinks;
    sinks.push_back(std::move(first));
    const auto* writing = std::get_if<PortToTopic>(&route.direction);
    const auto options = writing != nullptr ? writing->sink : kafka::SinkOptions{.else_topics = route.else_topics};
    while (sinks.size() <= route.else_topics.size())
        sinks.push_back(kafka.sink(options.for_branch(sinks.size()), resources));
    return stream::branching(std::move(sinks));
}

}  // namespace s2s::bridge
