#include "subscription.hpp"

#include "errors.hpp"

#include <algorithm>

namespace s2s::kafka {

Subscription::Subscription(Handle& handle, const SourceOptions& options)
    : handle_{handle},
      group_{options.group},
      start_{options.start},
      patterns_(options.topics.begin(), options.topics.end()) {}

Result<void> Subscription::check() {
    try {
        const auto metadata = handle_.metadata(nullptr).value();
        const std::span topics{metadata->topics, static_cast<std::size_t>(metadata->topic_cnt)};
        const auto partitions = empty_partition_list();
        for (const auto& topic : topics) {
            if (!matches_any(patterns_, topic.topic)) continue;
            rd_kafka_topic_partition_list_add_range(partitions.get(), topic.topic, 0, topic.partition_cnt - 1);
        }
        if (!subscribed_) {
            if (start_.from != Start::From::earliest && partitions->cnt > 0) place_new_group(*partitions);
            subscribe();
            subscribed_ = true;
        }
        for (const auto& pattern : patterns_) {
            const auto matches = [&](const auto& topic) { return pattern.matches(topic.topic); };
            const bool needed = pattern.is_literal() || partitions->cnt == 0;
            if (needed && std::ranges::none_of(topics, matches)) return unknown_topic(pattern.text());
        }
        return {};
    } catch (const Error& error) {
        return error;
    }
}

// The start is committed at once, and for all partitions. So a partition with no offset is always a new one and is read
// from its beginning, and no restart or rebalance can move "latest" past records that have come since.
void Subscription::place_new_group(const rd_kafka_topic_partition_list_t& partitions) const {
    const PartitionList committed{rd_kafka_topic_partition_list_copy(&partitions)};
    require(rd_kafka_committed(handle_.get(), committed.get(), patience_ms), *committed);
    if (std::ranges::any_of(entries_of(*committed), [](const auto& entry) { return entry.offset >= 0; })) return;

    const auto starts = offsets_at(partitions, RD_KAFKA_OFFSET_END);
    if (start_.from == Start::From::time) {
        const auto timed = offsets_at(partitions, start_.time.time_since_epoch().count());
        for (const auto& entry : entries_of(*timed)) {
            if (entry.offset < 0) continue;
            rd_kafka_topic_partition_list_set_offset(starts.get(), entry.topic, entry.partition, entry.offset);
        }
    }
    require(rd_kafka_commit(handle_.get(), starts.get(), 0), *starts);
}

PartitionList Subscription::offsets_at(const rd_kafka_topic_partition_list_t& partitions, std::int64_t time) const {
    PartitionList offsets{rd_kafka_topic_partition_list_copy(&partitions)};
    for (auto& entry : entries_of(*offsets)) entry.offset = time;
    require(rd_kafka_offsets_for_times(handle_.get(), offsets.get(), patience_ms), *offsets);
    return offsets;
}

void Subscription::subscribe() const {
    const auto topics = empty_partition_list();
    for (const auto& pattern : patterns_) {
        const auto name = pattern.is_literal() ? pattern.text() : pattern.to_regex();
        rd_kafka_topic_partition_list_add(topics.get(), name.c_str(), RD_KAFKA_PARTITION_UA);
    }
    require(rd_kafka_subscribe(handle_.get(), topics.get()), *topics);
}

void Subscription::require(rd_kafka_resp_err_t code, const rd_kafka_topic_partition_list_t& results) const {
    for (const auto& entry : entries_of(results)) {
        if (code == RD_KAFKA_RESP_ERR_NO_ERROR) code = entry.err;
    }
    if (code != RD_KAFKA_RESP_ERR_NO_ERROR) throw read_error(code, group_, rd_kafka_err2str(code));
}

}  // namespace s2s::kafka
