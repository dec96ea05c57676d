#pragma once

#include <s2s/error.hpp>
#include <s2s/stream/connector.hpp>

#include <librdkafka/rdkafka.h>

#include <string_view>

// librdkafka's codes, as errors that name the fix.

namespace s2s::kafka {

Error unknown_topic(std::string_view topic);

/// Why a record was not written to a topic.
Error write_error(rd_kafka_resp_err_t code, std::string_view topic);

/// Whether the record may be to blame. A broker refuses a whole batch for one record.
stream::Verdict verdict_on_report(rd_kafka_resp_err_t code);

/// Why a group cannot read or commit. `detail` is librdkafka's text.
Error read_error(rd_kafka_resp_err_t code, std::string_view group, std::string_view detail);

/// Why a topic cannot be read, where no group is concerned.
Error topic_read_error(rd_kafka_resp_err_t code, std::string_view topic);

Error missing_ledger(std::string_view topic);

/// Why a transaction could not be begun or committed. `detail` is librdkafka's text.
Error transaction_error(rd_kafka_resp_err_t code, std::string_view id, std::string_view detail);

/// Why no broker answers. `detail` is librdkafka's text.
Error connection_error(rd_kafka_resp_err_t code, std::string_view brokers, std::string_view detail);

}  // namespace s2s::kafka
