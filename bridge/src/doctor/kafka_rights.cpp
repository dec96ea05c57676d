#include "doctor/kafka_checks.hpp"

#include <s2s/core/text.hpp>

#include <dlfcn.h>

#include <span>

namespace s2s::bridge {
namespace {

constexpr auto no_error = RD_KAFKA_RESP_ERR_NO_ERROR;

/// Commits an offset for a partition that no topic has. Kafka checks the right to read the group, then the right to
/// read the topic, and then turns the partition down without a word to the group.
rd_kafka_resp_err_t commit_to_nowhere(KafkaClient& client, const std::string& group, const std::string& topic) {
    const Owned<rd_kafka_topic_partition_list_t, rd_kafka_topic_partition_list_destroy> offsets{
        rd_kafka_topic_partition_list_new(1)};
    rd_kafka_topic_partition_list_add(offsets.get(), topic.c_str(), INT32_MAX)->offset = 0;
    const Owned<rd_kafka_AlterConsumerGroupOffsets_t, rd_kafka_AlterConsumerGroupOffsets_destroy> request{
        rd_kafka_AlterConsumerGroupOffsets_new(group.c_str(), offsets.get())};
    const auto answer = client.ask([&](auto* handle, auto* options, auto* queue) {
        auto* only = request.get();
        rd_kafka_AlterConsumerGroupOffsets(handle, &only, 1, options, queue);
    });
    if (const auto code = rd_kafka_event_error(answer.get())) return code;

    std::size_t count = 0;
    const auto* const* groups = rd_kafka_AlterConsumerGroupOffsets_result_groups(
        rd_kafka_event_AlterConsumerGroupOffsets_result(answer.get()), &count);
    const auto* partitions = count == 1 ? rd_kafka_group_result_partitions(*groups) : nullptr;
    return partitions != nullptr && partitions->cnt == 1 ? partitions->elems->err : RD_KAFKA_RESP_ERR__BAD_MSG;
}

/// Calls a function that came with librdkafka 2.3. The bridge is built against 2.0, and may run with either.
template <class Result, class... Arguments>
Result call_newer(const char* name, Arguments... arguments) {
    return reinterpret_cast<Result (*)(Arguments...)>(dlsym(RTLD_DEFAULT, name))(arguments...);
}

/// Whether Write is among the operations that Kafka lists for this user, if it lists any.
std::optional<bool> may_write(KafkaClient& client, const std::string& topic) {
    if (dlsym(RTLD_DEFAULT, "rd_kafka_DescribeTopics") == nullptr) return std::nullopt;
    const auto answer = client.ask([&](auto* handle, auto* options, auto* queue) {
        const char* name = topic.c_str();
        auto* names = call_newer<void*>("rd_kafka_TopicCollection_of_topic_names", &name, std::size_t{1});
        call_newer<rd_kafka_error_t*>("rd_kafka_AdminOptions_set_include_authorized_operations", options, 1);
        call_newer<void>("rd_kafka_DescribeTopics", handle, names, options, queue);
        call_newer<void>("rd_kafka_TopicCollection_destroy", names);
    });
    if (rd_kafka_event_error(answer.get()) != no_error) return std::nullopt;

    std::size_t count = 0;
    auto* const* described = call_newer<void* const*>("rd_kafka_DescribeTopics_result_topics", answer.get(), &count);
    if (count != 1) return std::nullopt;
    const auto* operations = call_newer<const rd_kafka_AclOperation_t*>(
        "rd_kafka_TopicDescription_authorized_operations", *described, &count);
    if (count == 0) return std::nullopt;
    return std::ranges::count(std::span{operations, count}, RD_KAFKA_ACL_OPERATION_WRITE) > 0;
}

}  // namespace

void check_read_rights(KafkaClient& client, const std::string& group, const std::vector<std::string>& topics,
                       Findings& findings) {
    const auto shown_group = core::in_quotes(group);
    for (const auto& topic : topics) {
        const auto shown = core::in_quotes(topic);
        const auto code = commit_to_nowhere(client, group, topic);
        if (code == RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED) {
            findings.fail("group", ErrorCode::forbidden,
                          "This user may not join " + shown_group +
                              ". Give it the ACL Read on that group, or set the route's group to one that it may.");
            return;
        }
        const bool refused = code == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED;
        if (!refused && code != RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART && code != no_error) {
            findings.warn("read", "Kafka does not tell whether this user may read " + shown + " (" +
                                      rd_kafka_err2str(code) +
                                      "). It needs the ACL Read on that topic and on the route's group.");
            continue;
        }
        findings.ok("group", "This user may join " + shown_group + ".");
        if (refused) {
            findings.fail("read", ErrorCode::forbidden,
                          "This user may not read " + shown + ". Give it the ACL Read on that topic.");
        } else {
            findings.ok("read", "This user may read " + shown + ".");
        }
    }
}

void check_write_rights(KafkaClient& client, const std::vector<std::string>& topics, Findings& findings) {
    // Kafka gives a producer id only to a user who may write somewhere.
    const auto producer = KafkaClient::scout(client.cluster(), {{"enable.idempotence", "true"}});
    if (const auto code = producer->await_producer_id(); code == RD_KAFKA_RESP_ERR_CLUSTER_AUTHORIZATION_FAILED) {
        findings.fail("write", ErrorCode::forbidden,
                      "This user may not produce at all. Give it the ACL Write on each topic that a route writes, and "
                      "before Kafka 2.8 also IdempotentWrite on the cluster.");
        return;
    } else if (code != no_error) {
        findings.fail("write", ErrorCode::server_error,
                      std::string{"Kafka gives no producer id ("} + rd_kafka_err2str(code) +
                          "), which the bridge needs to keep records in order. Look at the brokers' logs.");
        return;
    }
    for (const auto& topic : topics) {
        const auto shown = core::in_quotes(topic);
        if (const auto allowed = may_write(client, topic); !allowed) {
            findings.warn("write",
                          "This user may write to at least one topic. To learn to which, it takes "
                          "librdkafka 2.3 and Kafka 2.3 or later. Each needs the ACL Write.");
        } else if (*allowed) {
            findings.ok("write", "This user may write to " + shown + ".");
        } else {
            findings.fail("write", ErrorCode::forbidden,
                          "This user may not write to " + shown + ". Give it the ACL Write on that topic.");
        }
    }
}

}  // namespace s2s::bridge
