#include <s2s/kafka/topic_settings.hpp>

#include <s2s/core/text.hpp>
#include <s2s/core/units.hpp>

#include "handle.hpp"

#include <charconv>

namespace s2s::kafka {
namespace {

/// The most that librdkafka lets `message.max.bytes` be.
constexpr std::size_t largest_record = 1'000'000'000;

template <class Number>
void read_number(std::string_view text, Number& number) {
    std::from_chars(text.data(), text.data() + text.size(), number);
}

std::optional<TopicSettings> settings_in(const rd_kafka_ConfigResource_t& resource) {
    std::size_t count = 0;
    const auto* const* entries = rd_kafka_ConfigResource_configs(&resource, &count);
    TopicSettings settings;
    for (const auto* entry : std::span{entries, count}) {
        const std::string_view name = rd_kafka_ConfigEntry_name(entry);
        const char* value = rd_kafka_ConfigEntry_value(entry);
        if (value == nullptr) continue;
        if (name == "max.message.bytes") read_number(value, settings.max_message_bytes);
        if (name == "retention.ms") read_number(value, settings.retention_ms);
        if (name == "retention.bytes") read_number(value, settings.retention_bytes);
        if (name == "cleanup.policy") settings.compacted = std::string_view{value}.find("compact") != std::string::npos;
    }
    return settings.max_message_bytes > 0 ? std::optional{settings} : std::nullopt;
}

/// Any broker can describe a topic, but librdkafka would wait for the one that is named as the controller.
std::int32_t live_broker(rd_kafka_t* handle, int wait_ms) {
    const rd_kafka_metadata_t* answer = nullptr;
    if (rd_kafka_metadata(handle, 0, nullptr, &answer, wait_ms) != RD_KAFKA_RESP_ERR_NO_ERROR) return -1;
    const Metadata metadata{answer};
    return metadata->orig_broker_id >= 0 || metadata->broker_cnt == 0 ? metadata->orig_broker_id
                                                                      : metadata->brokers->id;
}

}  // namespace

std::optional<TopicSettings> describe_topic(rd_kafka_t* handle, const std::string& topic, int wait_ms) {
    const Owned<rd_kafka_ConfigResource_t, rd_kafka_ConfigResource_destroy> resource{
        rd_kafka_ConfigResource_new(RD_KAFKA_RESOURCE_TOPIC, topic.c_str())};
    const auto broker = live_broker(handle, wait_ms);
    const auto answer = ask(handle, wait_ms, [&](auto* options, auto* queue) {
        if (broker >= 0) rd_kafka_AdminOptions_set_broker(options, broker, nullptr, 0);
        auto* only = resource.get();
        rd_kafka_DescribeConfigs(handle, &only, 1, options, queue);
    });
    auto code = answer ? rd_kafka_event_error(answer.get()) : RD_KAFKA_RESP_ERR__TIMED_OUT;
    if (code == RD_KAFKA_RESP_ERR_NO_ERROR) {
        std::size_t count = 0;
        const auto* const* described =
            rd_kafka_DescribeConfigs_result_resources(rd_kafka_event_DescribeConfigs_result(answer.get()), &count);
        if (count != 1) return std::nullopt;
        code = rd_kafka_ConfigResource_error(*described);
        if (code == RD_KAFKA_RESP_ERR_NO_ERROR) return settings_in(**described);
    }
    // Only a lasting refusal may lead to a guess, as a guess can turn a good record into a dead letter.
    const bool passing = code == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART || code == RD_KAFKA_RESP_ERR_REQUEST_TIMED_OUT;
    if (code == RD_KAFKA_RESP_ERR__UNSUPPORTED_FEATURE || (code > 0 && !passing)) return std::nullopt;
    throw Error{ErrorCode::timeout, "Kafka does not describe topic " + core::in_quotes(topic) + " (" +
                                        rd_kafka_err2str(code) + "). See the brokers' logs."};
}

SizeRule::SizeRule(const ClusterOptions& cluster, std::size_t memory)
    : property_{core::parse_count(property_of(*make_conf(cluster), "message.max.bytes"))},
      is_set_{std::ranges::count(cluster.properties, "message.max.bytes", &Properties::value_type::first) > 0},
      ceiling_{is_set_ ? property_ : std::clamp(memory / 2, property_, largest_record)} {}

SizeRule::Limit SizeRule::limit(const std::optional<TopicSettings>& topic) const noexcept {
    if (topic && topic->max_message_bytes <= ceiling_) {
        return {topic->max_message_bytes, "that the topic takes", "Raise the topic's max.message.bytes"};
    }
    if (is_set_) return {property_, "of message.max.bytes", "Raise or remove that under Kafka's properties"};
    if (topic) return {ceiling_, "that the route can hold at once", "Raise \"memory\""};
    return {property_, "that are assumed for the topic",
            "Grant the ACL DescribeConfigs on it, or set message.max.bytes under Kafka's properties"};
}

}  // namespace s2s::kafka
