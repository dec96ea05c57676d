#include "mock_kafka.hpp"

#include <stdexcept>

namespace s2s::test {
namespace {

constexpr int timeout_ms = 30'000;

void require(rd_kafka_resp_err_t code) {
    if (code != RD_KAFKA_RESP_ERR_NO_ERROR) throw std::runtime_error{rd_kafka_err2str(code)};
}

std::string text_of(const void* bytes, std::size_t size) {
    return std::string{std::string_view{static_cast<const char*>(bytes), size}};
}

MockKafka::Message copy_of(const rd_kafka_message_t& message) {
    MockKafka::Message copy{text_of(message.key, message.key_len), text_of(message.payload, message.len), {}};
    rd_kafka_headers_t* headers = nullptr;
    if (rd_kafka_message_headers(&message, &headers) != RD_KAFKA_RESP_ERR_NO_ERROR) return copy;
    const char* name = nullptr;
    const void* value = nullptr;
    std::size_t size = 0;
    while (rd_kafka_header_get_all(headers, copy.headers.size(), &name, &value, &size) == RD_KAFKA_RESP_ERR_NO_ERROR) {
        copy.headers.emplace_back(name, text_of(value, size));
    }
    return copy;
}

}  // namespace

MockKafka::MockKafka(const char* topic_name)
    : topic_{topic_name},
      producer_{open(RD_KAFKA_PRODUCER, kafka::make_conf({}, {{"linger.ms", "20000"}}))},
      mock_{rd_kafka_mock_cluster_new(producer_.get(), 1)} {
    require(rd_kafka_mock_topic_create(mock(), topic_, 1, 1));
    rd_kafka_brokers_add(producer_.get(), options().brokers.c_str());
}

// A new one for each question, as a client that has seen the broker down may not dial it again in time.
MockKafka::Client MockKafka::open_reader() const {
    return open(RD_KAFKA_CONSUMER, kafka::make_conf(options(), {{"group.id", group}, {"enable.auto.commit", "false"}}));
}

MockKafka::Client MockKafka::open(rd_kafka_type_t type, kafka::Conf conf) {
    rd_kafka_conf_set_log_cb(conf.get(), nullptr);
    return Client{rd_kafka_new(type, conf.release(), nullptr, 0)};
}

kafka::ClusterOptions MockKafka::options() const {
    // The mock lets a group that has lost a member rest for the session's timeout.
    return {
        .brokers = rd_kafka_mock_cluster_bootstraps(mock()),
        .properties = {{"session.timeout.ms", "6000"}, {"heartbeat.interval.ms", "200"}, {"fetch.wait.max.ms", "20"}}};
}

// As one batch, which the flush sends once the partition is known. Of records that trickle in, a source holds the later
// ones back until the first are settled.
void MockKafka::put(const std::vector<std::string>& values) {
    const kafka::Topic handle{rd_kafka_topic_new(producer_.get(), topic_, nullptr)};
    const rd_kafka_metadata_t* found = nullptr;
    require(rd_kafka_metadata(producer_.get(), 0, handle.get(), &found, timeout_ms));
    const kafka::Metadata metadata{found};
    for (auto value : values) {
        rd_kafka_produce(handle.get(), 0, RD_KAFKA_MSG_F_COPY, value.data(), value.size(), nullptr, 0, nullptr);
    }
    require(rd_kafka_flush(producer_.get(), timeout_ms));
}

std::vector<std::string> MockKafka::values() const {
    std::vector<std::string> values;
    for (auto& message : messages()) values.push_back(std::move(message.value));
    return values;
}

std::vector<MockKafka::Message> MockKafka::messages() const {
    const auto reader = open_reader();
    const auto end = static_cast<std::size_t>(end_offset());
    const kafka::Topic handle{rd_kafka_topic_new(reader.get(), topic_, nullptr)};
    const auto partitions = kafka::empty_partition_list();
    rd_kafka_topic_partition_list_add(partitions.get(), topic_, 0)->offset = 0;
    require(rd_kafka_assign(reader.get(), partitions.get()));
    std::vector<Message> messages;
    while (messages.size() < end) {
        const kafka::Owned<rd_kafka_message_t, rd_kafka_message_destroy> message{
            rd_kafka_consumer_poll(reader.get(), timeout_ms)};
        require(message ? RD_KAFKA_RESP_ERR_NO_ERROR : RD_KAFKA_RESP_ERR__TIMED_OUT);
        if (message->err == 0) messages.push_back(copy_of(*message));
    }
    require(rd_kafka_assign(reader.get(), nullptr));
    return messages;
}

std::int64_t MockKafka::end_offset() const {
    const auto reader = open_reader();
    std::int64_t first = 0;
    std::int64_t end = 0;
    require(rd_kafka_query_watermark_offsets(reader.get(), topic_, 0, &first, &end, timeout_ms));
    return end;
}

std::int64_t MockKafka::committed() const {
    const auto reader = open_reader();
    const auto partitions = kafka::empty_partition_list();
    rd_kafka_topic_partition_list_add(partitions.get(), topic_, 0);
    require(rd_kafka_committed(reader.get(), partitions.get(), timeout_ms));
    return std::max<std::int64_t>(partitions->elems->offset, 0);
}

void MockKafka::fail_next(std::int16_t request, rd_kafka_resp_err_t code) {
    rd_kafka_mock_push_request_errors_array(mock(), request, 1, &code);
}

}  // namespace s2s::test
