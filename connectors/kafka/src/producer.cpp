#include "producer.hpp"

#include <s2s/core/pieces.hpp>
#include <s2s/core/units.hpp>

#include "errors.hpp"

#include <algorithm>
#include <tuple>

namespace s2s::kafka {
namespace {

using stream::Verdict;

/// About what librdkafka allocates beside the bytes themselves.
constexpr std::size_t cost_of_record = 256;
constexpr std::size_t cost_of_header = 64;

Conf producer_conf(const ClusterOptions& cluster) {
    // The budget bounds librdkafka's queue, and unlike these limits it counts keys and headers.
    const Properties defaults{{"partitioner", "murmur2_random"},
                              {"queue.buffering.max.messages", "10000000"},
                              {"queue.buffering.max.kbytes", "2147483647"}};
    const Properties fixed{{"enable.idempotence", "true"}, {"acks", "all"}, {"message.timeout.ms", "30000"}};
    return make_conf(cluster, defaults, fixed);
}

/// librdkafka takes a null pointer for null, and only that.
const char* data_of(Bytes bytes) noexcept {
    if (!bytes) return nullptr;
    return bytes->empty() ? "" : bytes->data();
}

std::size_t size_of(Bytes bytes) noexcept {
    return bytes ? bytes->size() : 0;
}

std::size_t cost_of_copies(const Batch& batch) {
    auto cost = batch.bytes();
    for (const auto flow_file : batch) {
        cost += cost_of_record + cost_of_header * flow_file.attributes.size() - flow_file.content.size();
    }
    return cost;
}

rd_kafka_resp_err_t produce(rd_kafka_t* handle, rd_kafka_topic_t* topic, const Record& record, void* receipt) {
    Owned<rd_kafka_headers_t, rd_kafka_headers_destroy> headers{rd_kafka_headers_new(record.headers.size())};
    for (const auto& [name, value] : record.headers) {
        rd_kafka_header_add(headers.get(), data_of(name), std::ssize(name), data_of(value),
                            static_cast<ssize_t>(size_of(value)));
    }
    // The RD_KAFKA_V_ macros are not standard C++, and rd_kafka_produceva can free the headers twice before 2.12.
    const auto code = rd_kafka_producev(
        handle, RD_KAFKA_VTYPE_RKT, topic, RD_KAFKA_VTYPE_PARTITION, record.partition.value_or(RD_KAFKA_PARTITION_UA),
        RD_KAFKA_VTYPE_TIMESTAMP, record.timestamp.value_or(0), RD_KAFKA_VTYPE_KEY, data_of(record.key),
        size_of(record.key), RD_KAFKA_VTYPE_VALUE, data_of(record.value), size_of(record.value), RD_KAFKA_VTYPE_HEADERS,
        headers.get(), RD_KAFKA_VTYPE_OPAQUE, receipt, RD_KAFKA_VTYPE_END);
    if (code == RD_KAFKA_RESP_ERR_NO_ERROR) std::ignore = headers.release();
    return code;
}

/// For an error that came while one record was in hand.
Verdict verdict_on(const Error& error, const SinkOptions& options) {
    switch (error.code()) {
        case ErrorCode::bad_record:
        case ErrorCode::missing_value:
        case ErrorCode::too_large: return Verdict::rejected;
        case ErrorCode::unknown_topic: return options.topic.fixed() ? Verdict::retry : Verdict::rejected;
        default: return Verdict::retry;
    }
}

}  // namespace

Producer::Producer(ClusterOptions cluster, stream::Executor& thread, stream::Log log)
    : cluster_{std::move(cluster)},
      thread_{thread},
      log_{std::move(log)},
      max_record_size_{core::parse_count(property_of(*producer_conf(cluster_), "message.max.bytes"))} {
    open();
}

void Producer::open() {
    handle_.emplace(RD_KAFKA_PRODUCER, producer_conf(cluster_), thread_, log_,
                    Handle::Listeners{.delivery_report = [this](const auto& message) { on_report(message); }});
}

void Producer::replace_if_broken() {
    if (handle_ && rd_kafka_fatal_error(handle_->get(), nullptr, 0) != RD_KAFKA_RESP_ERR_NO_ERROR) {
        // After a purge, every record that is left has a report waiting.
        rd_kafka_purge(handle_->get(), RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT);
        if (const auto code = rd_kafka_flush(handle_->get(), patience_ms)) {
            throw connection_error(code, cluster_.brokers, "the producer has failed, and still holds records");
        }
        topics_.clear();
        handle_.reset();
    }
    if (!handle_) open();
}

Result<void> Producer::probe(const std::optional<std::string>& topic) {
    try {
        replace_if_broken();
        if (topic) {
            look_up(*topic);
        } else {
            handle_->metadata(nullptr).value();
        }
        return {};
    } catch (const Error& error) {
        return error;
    }
}

rd_kafka_topic_t* Producer::look_up(const std::string& name) {
    Topic topic{rd_kafka_topic_new(handle_->get(), name.c_str(), nullptr)};
    if (!topic) throw write_error(rd_kafka_last_error(), name);
    const auto metadata = handle_->metadata(topic.get()).value();
    const auto code = metadata->topic_cnt == 1 ? metadata->topics->err : RD_KAFKA_RESP_ERR__UNKNOWN_TOPIC;
    if (code != RD_KAFKA_RESP_ERR_NO_ERROR) throw write_error(code, name);
    return topics_.insert_or_assign(name, std::move(topic)).first->second.get();
}

void Producer::write(std::shared_ptr<Lane> lane, stream::Records records, const core::Account& memory,
                     Function<void(stream::Answer)> done) {
    const auto count = records->size();
    auto copies = memory.reserve(cost_of_copies(*records));
    const auto write =
        writes_.insert(writes_.end(), Write{std::move(lane), std::move(records), std::move(copies), std::move(done)});
    write->receipts.assign(count, Receipt{write});

    std::size_t next = 0;
    try {
        replace_if_broken();
        for (; next < count && !write->lane->stopped; ++next) send(*write, next);
    } catch (const Error& error) {
        write->lane->stopped = true;
        write->answer.push_back({next++, verdict_on(error, write->lane->maker.options()), error});
    }
    if (next < count) stream::leave_unsent(write->answer, next, count);
    count_down(write);
}

void Producer::send(Write& write, std::size_t index) {
    if (const auto piece = core::piece_of(*write.records)) throw too_large(piece->total);
    const auto& record = write.lane->maker.make((*write.records)[index]);
    const auto known = topics_.find(record.topic);
    auto* topic = known == topics_.end() ? look_up(std::string{record.topic}) : known->second.get();

    auto code = produce(handle_->get(), topic, record, &write.receipts[index]);
    if (code == RD_KAFKA_RESP_ERR_NO_ERROR) {
        ++write.awaited;
        return;
    }
    if (code == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE) throw too_large(size_of(record.value));
    if (code == RD_KAFKA_RESP_ERR__FATAL) code = rd_kafka_fatal_error(handle_->get(), nullptr, 0);
    // The next try asks again, and so sees a new partition or right at once.
    topics_.erase(std::string{record.topic});
    throw write_error(code, record.topic);
}

void Producer::on_report(const rd_kafka_message_t& message) {
    const auto* receipt = static_cast<const Receipt*>(message._private);
    const auto write = receipt->write;
    if (message.err != RD_KAFKA_RESP_ERR_NO_ERROR) {
        const auto fatal = rd_kafka_fatal_error(handle_->get(), nullptr, 0);
        write->lane->stopped = true;
        write->answer.push_back(
            {static_cast<std::size_t>(receipt - write->receipts.data()), verdict_on_report(message.err),
             write_error(fatal != RD_KAFKA_RESP_ERR_NO_ERROR ? fatal : message.err, rd_kafka_topic_name(message.rkt))});
    }
    count_down(write);
}

void Producer::count_down(Writes::iterator write) {
    if (--write->awaited > 0) return;
    std::ranges::sort(write->answer, {}, &stream::Failure::index);
    write->done(std::move(write->answer));
    writes_.erase(write);
}

Error Producer::too_large(std::uint64_t content_size) const {
    return {ErrorCode::too_large, "its " + std::to_string(content_size) +
                                      " bytes of content, with its key and headers, are over the " +
                                      std::to_string(max_record_size_) +
                                      " of message.max.bytes. Raise that under Kafka's properties, and the topic's "
                                      "max.message.bytes."};
}

}  // namespace s2s::kafka
