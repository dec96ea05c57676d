#pragma once

#include "kafka/src/handle.hpp"

#include <librdkafka/rdkafka_mock.h>

namespace s2s::test {

/// librdkafka's mock cluster on loopback, with a topic of one partition, and a client of its own.
class MockKafka {
public:
    static constexpr const char* topic = "topic";
    static constexpr const char* group = "group";
    static constexpr std::int16_t produce_request = 0;
    static constexpr std::int16_t commit_request = 8;
    static constexpr std::int16_t committed_request = 9;

    struct Message {
        std::string key;
        std::string value;
        std::vector<std::pair<std::string, std::string>> headers;
    };

    explicit MockKafka(const char* topic_name = topic);

    [[nodiscard]] kafka::ClusterOptions options() const;
    [[nodiscard]] rd_kafka_mock_cluster_t* mock() const noexcept { return mock_.get(); }

    void put(const std::vector<std::string>& values);
    [[nodiscard]] std::vector<Message> messages() const;
    [[nodiscard]] std::vector<std::string> values() const;
    [[nodiscard]] std::int64_t end_offset() const;

    /// Zero, if the group has none.
    [[nodiscard]] std::int64_t committed() const;

    void fail_next(std::int16_t request, rd_kafka_resp_err_t code);

private:
    using Client = kafka::Owned<rd_kafka_t, rd_kafka_destroy>;
    static Client open(rd_kafka_type_t type, kafka::Conf conf);
    [[nodiscard]] Client open_reader() const;

    const char* topic_;
    Client producer_;
    kafka::Owned<rd_kafka_mock_cluster_t, rd_kafka_mock_cluster_destroy> mock_;
};

}  // namespace s2s::test
