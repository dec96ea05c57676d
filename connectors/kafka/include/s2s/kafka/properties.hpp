#pragma once

#include <s2s/kafka/options.hpp>

#include <librdkafka/rdkafka.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace s2s::kafka {

/// Why a user may not set this librdkafka property, with the fix: it is unknown, its value is bad, or it carries a
/// guarantee. The answer does not begin with the name, and never shows the value.
std::optional<std::string> why_refused(const std::string& name, const std::string& value);

/// What librdkafka of this version, as `rd_kafka_version` gives it, is known to get wrong with these settings.
std::vector<std::string> known_faults(const ClusterOptions& cluster, int version = rd_kafka_version());

/// Whether this librdkafka has `fetch.queue.backoff.ms`. Without it, a consumer whose read-ahead is full rests for 1 s.
bool refills_promptly();

struct ConfDeleter {
    void operator()(rd_kafka_conf_t* conf) const noexcept { rd_kafka_conf_destroy(conf); }
};
using Conf = std::unique_ptr<rd_kafka_conf_t, ConfDeleter>;

/// The brokers, then `defaults`, then the user's properties, then `fixed`. Throws `bad_config`.
/// Release the result once `rd_kafka_new` has succeeded, as the handle then owns it.
Conf make_conf(const ClusterOptions& cluster, const Properties& defaults = {}, const Properties& fixed = {});

/// The value that a property has, set or by default.
std::string property_of(const rd_kafka_conf_t& conf, const char* name);

}  // namespace s2s::kafka
