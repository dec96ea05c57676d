#pragma once

#include <s2s/kafka/options.hpp>

#include "handle.hpp"

namespace s2s::kafka {

/// Which topics a consumer reads, and where its group begins.
class Subscription {
public:
    Subscription(Handle& handle, const SourceOptions& options);

    /// Asks Kafka for its topics, and subscribes the first time that it answers. Gives what is amiss. It blocks.
    Result<void> check();

private:
    void place_new_group(const rd_kafka_topic_partition_list_t& partitions) const;
    [[nodiscard]] PartitionList offsets_at(const rd_kafka_topic_partition_list_t& partitions, std::int64_t time) const;
    void subscribe() const;
    void require(rd_kafka_resp_err_t code, const rd_kafka_topic_partition_list_t& results) const;

    Handle& handle_;
    std::string group_;
    Start start_;
    std::vector<stream::NamePattern> patterns_;
    bool subscribed_ = false;
};

}  // namespace s2s::kafka
