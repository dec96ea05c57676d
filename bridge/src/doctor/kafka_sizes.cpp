#include "doctor/kafka_checks.hpp"

#include <s2s/core/text.hpp>
#include <s2s/core/units.hpp>

#include <span>

namespace s2s::bridge {
namespace {

/// Nothing, if Kafka does not tell this user.
std::optional<std::uint64_t> limit_of(KafkaClient& client, const std::string& topic) {
    const Owned<rd_kafka_ConfigResource_t, rd_kafka_ConfigResource_destroy> resource{
        rd_kafka_ConfigResource_new(RD_KAFKA_RESOURCE_TOPIC, topic.c_str())};
    const auto answer = client.ask([&](auto* handle, auto* options, auto* queue) {
        auto* only = resource.get();
        rd_kafka_DescribeConfigs(handle, &only, 1, options, queue);
    });
    if (rd_kafka_event_error(answer.get()) != RD_KAFKA_RESP_ERR_NO_ERROR) return std::nullopt;

    std::size_t count = 0;
    const auto* const* described =
        rd_kafka_DescribeConfigs_result_resources(rd_kafka_event_DescribeConfigs_result(answer.get()), &count);
    if (count != 1) return std::nullopt;
    const auto* const* entries = rd_kafka_ConfigResource_configs(*described, &count);
    for (const auto* entry : std::span{entries, count}) {
        const char* value = rd_kafka_ConfigEntry_value(entry);
        if (value != nullptr && rd_kafka_ConfigEntry_name(entry) == std::string_view{"max.message.bytes"}) {
            return core::parse_count(value);
        }
    }
    return std::nullopt;
}

}  // namespace

void check_size_limit(KafkaClient& client, const std::string& topic, Findings& findings) {
    const auto shown = core::in_quotes(topic);
    const auto own_limit = core::parse_count(client.property("message.max.bytes"));
    const auto batch_limit = std::min(own_limit, core::parse_count(client.property("batch.size")));
    const auto limit = limit_of(client, topic);
    if (!limit) {
        findings.warn("size", "Kafka does not tell max.message.bytes of " + shown +
                                  ". That takes the ACL DescribeConfigs, which the routes do not need.");
        return;
    }
    const auto takes = shown + " takes " + std::to_string(*limit) + " bytes at once (max.message.bytes)";
    if (*limit < batch_limit) {
        findings.warn("size", takes + ", but records go in batches of up to " + std::to_string(batch_limit) +
                                  ". Raise its limit, or lower batch.size under properties.");
    } else if (*limit > own_limit + own_limit / 10) {  // The two defaults differ by a twentieth.
        findings.warn("size", takes + ", but a record over " + std::to_string(own_limit) +
                                  " holds its route. Raise message.max.bytes under properties.");
    } else {
        findings.ok("size", "A record for " + shown + " may have " + std::to_string(std::min(*limit, own_limit)) +
                                " bytes, with its key and headers.");
    }
}

}  // namespace s2s::bridge
