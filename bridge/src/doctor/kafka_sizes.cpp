#include "doctor/kafka_checks.hpp"

#include <s2s/core/text.hpp>
#include <s2s/core/units.hpp>

namespace s2s::bridge {

void check_size_limit(KafkaClient& client, const std::string& topic, std::size_t memory, bool chunks,
                      Findings& findings) {
    const auto shown = core::in_quotes(topic);
    const kafka::SizeRule rule{client.cluster(), memory};
    const auto settings = client.describe(topic);
    const auto limit = rule.limit(settings);
    const auto may_have = std::to_string(limit.bytes) + " bytes, with its key and headers.";
    if (!settings) {
        findings.warn("size", "Kafka does not tell max.message.bytes of " + shown +
                                  ", which takes the ACL DescribeConfigs. Without it, a record may have " + may_have);
        return;
    }
    if (chunks && settings->compacted) {
        findings.fail("size", ErrorCode::bad_config,
                      shown +
                          " is compacted, and so can keep neither chunks nor dead letters. Give it "
                          "cleanup.policy=delete.");
    }
    const auto takes = shown + " takes " + std::to_string(settings->max_message_bytes) + " bytes at once";
    const auto batch_limit = std::min<std::uint64_t>(rule.property(), core::parse_count(client.property("batch.size")));
    if (settings->max_message_bytes < batch_limit) {
        findings.warn("size", takes + ", so the bridge must wait for Kafka after every such amount. For speed, raise " +
                                  "its max.message.bytes, or lower batch.size under properties.");
    } else if (settings->max_message_bytes > limit.bytes + limit.bytes / 10) {  // Two defaults differ by a twentieth.
        findings.warn("size", takes + ", but a record may have only " + may_have + " " + std::string{limit.fix} + ".");
    } else {
        findings.ok("size", "A record for " + shown + " may have " + may_have);
    }
}

}  // namespace s2s::bridge
