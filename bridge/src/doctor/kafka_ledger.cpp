#include "doctor/kafka_checks.hpp"

#include <s2s/core/text.hpp>

namespace s2s::bridge {

void check_ledger(KafkaClient& client, const kafka::LedgerOptions& ledger, Findings& findings) {
    check_read_rights(client, ledger.owner, {ledger.topic}, findings);
    const auto shown = core::in_quotes(ledger.topic);
    const std::string wanted = "cleanup.policy=delete, retention.ms=-1 and retention.bytes=-1.";
    const auto settings = client.describe(ledger.topic);
    if (!settings) {
        findings.warn("ledger", "Kafka does not tell the settings of " + shown + ". It needs " + wanted);
    } else if (settings->compacted) {
        findings.fail("ledger", ErrorCode::bad_config, shown + " is compacted. Give it " + wanted);
    } else if (settings->retention_ms >= 0 || settings->retention_bytes >= 0) {
        findings.warn("ledger", shown + " has a retention, so a long outage can lead to repeats. Give it " + wanted);
    } else {
        findings.ok("ledger", shown + " keeps its records until the bridge trims them.");
    }
}

}  // namespace s2s::bridge
