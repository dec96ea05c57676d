#pragma once

#include "config/config.hpp"
#include "doctor/findings.hpp"
#include "doctor/kafka_client.hpp"

#include <memory>
#include <string>
#include <vector>

// The steps of the walk through a Kafka cluster. Those that ask Kafka throw `Error` if it stops answering.

namespace s2s::bridge {

/// Name look-up and TCP. `fix` ends the message of a failure.
bool check_address(const std::string& address, const std::string& fix, Findings& findings);

/// Each broker that is given or advertised, up to the login. Gives a client that got through, if any did.
std::unique_ptr<KafkaClient> check_brokers(const kafka::ClusterOptions& cluster, Findings& findings);

/// The routes' topics, their size limits, and the rights on them.
void check_routes(KafkaClient& client, const Config& config, const std::vector<Route>& routes, Findings& findings);

void check_read_rights(KafkaClient& client, const std::string& group, const std::vector<std::string>& topics,
                       Findings& findings);
void check_write_rights(KafkaClient& client, const std::vector<std::string>& topics, Findings& findings);
void check_size_limit(KafkaClient& client, const std::string& topic, std::size_t memory, bool chunks,
                      Findings& findings);

/// For a ledger whose topic exists. It does not try the transactional id, as that would fence a running bridge.
void check_ledger(KafkaClient& client, const kafka::LedgerOptions& ledger, Findings& findings);

}  // namespace s2s::bridge
