#include "consumer.hpp"

#include <s2s/core/text.hpp>

#include "errors.hpp"

#include <algorithm>

namespace s2s::kafka {
namespace {

using stream::Duration;

constexpr Duration tick_interval{1000};
constexpr Duration commit_interval{100};
/// Long enough for a recalled write to be cut short, and far below the group's max.poll.interval.ms.
constexpr Duration revoke_time{10'000};
/// While a partition has this many deliveries under way, its next one grows. So batches are as large as load makes
/// them.
constexpr std::size_t deliveries_in_flight = 2;
/// After this many records, acks and the group's events get their turn.
constexpr std::size_t records_at_once = 4096;

Conf consumer_conf(const Consumer::Settings& settings) {
    // The limit in bytes counts only values, so the one on records stands in for keys, headers and bookkeeping.
    const auto kibibytes = std::max<std::size_t>(settings.prefetch >> 10U, 1);
    Properties defaults{{"queued.max.messages.kbytes", std::to_string(kibibytes)},
                        {"queued.min.messages", std::to_string(kibibytes * 2)},
                        {"topic.blacklist", "^__consumer_offsets$,^__transaction_state$,^__share_group_state$"}};
    if (refills_promptly()) defaults.emplace_back("fetch.queue.backoff.ms", "10");
    const Properties fixed{{"group.id", settings.source.group},
                           {"enable.auto.commit", "false"},
                           {"enable.auto.offset.store", "false"},
                           {"auto.offset.reset", "earliest"}};
    return make_conf(settings.cluster, defaults, fixed);
}

Bytes bytes_at(const void* data, std::size_t size) noexcept {
    if (data == nullptr) return std::nullopt;
    return std::string_view{static_cast<const char*>(data), size};
}

/// False if the headers cannot be parsed.
bool view(const rd_kafka_message_t& message, Record& record) {
    const auto timestamp = rd_kafka_message_timestamp(&message, nullptr);
    record.topic = rd_kafka_topic_name(message.rkt);
    record.partition = message.partition;
    record.offset = message.offset;
    record.timestamp = timestamp < 0 ? std::nullopt : std::optional{timestamp};
    record.key = bytes_at(message.key, message.key_len);
    record.value = bytes_at(message.payload, message.len);
    record.headers.clear();

    rd_kafka_headers_t* headers = nullptr;
    if (const auto code = rd_kafka_message_headers(&message, &headers)) return code == RD_KAFKA_RESP_ERR__NOENT;
    const char* name = nullptr;
    const void* value = nullptr;
    std::size_t size = 0;
    while (rd_kafka_header_get_all(headers, record.headers.size(), &name, &value, &size) == 0) {
        record.headers.push_back({name, bytes_at(value, size)});
    }
    return true;
}

bool is_done(const Partition& partition) {
    return partition.under_way() == 0 && !partition.commit_due();
}

}  // namespace

Consumer::Consumer(Settings settings, stream::Resources resources, Listeners listeners)
    : settings_{std::move(settings)},
      resources_{std::move(resources)},
      listeners_{std::move(listeners)},
      mailbox_{resources_.runtime},
      handle_{RD_KAFKA_CONSUMER,
              consumer_conf(settings_),
              resources_.runtime,
              resources_.log,
              {.connection_failed = [this] { check_soon(); },
               .rebalance = [this](auto event, auto& list) { on_rebalance(event, list); }}},
      events_{rd_kafka_queue_get_consumer(handle_.get()), mailbox_.each([this] { advance(); })},
      records_{rd_kafka_queue_new(handle_.get()), mailbox_.each([this] { advance(); })},
      subscription_{handle_, settings_.source},
      maker_{settings_.source.headers},
      check_backoff_{resources_.runtime},
      commit_backoff_{resources_.runtime},
      tick_{resources_.runtime},
      next_check_{resources_.runtime},
      commit_pause_{resources_.runtime},
      revoke_deadline_{resources_.runtime} {
    // Several batches must fit in the account, or one would be sent while none is read.
    settings_.batch.size = std::min<std::uint64_t>(settings_.batch.size, resources_.memory.limit() / 8);
}

Consumer::~Consumer() {
    stopping_ = closing_ = true;
    if (revoked_) give_up_revoked();
    if (const OwnedError error{rd_kafka_consumer_close_queue(handle_.get(), events_.get())}) return;
    constexpr int step_ms = 10;
    for (int waited = 0; waited < patience_ms && rd_kafka_consumer_closed(handle_.get()) == 0; waited += step_ms) {
        const Message ignored{rd_kafka_consume_queue(events_.get(), step_ms)};
    }
}

void Consumer::start() {
    started_ = true;
    resources_.memory.on_release(mailbox_.each([this] { advance(); }));
    check();
    tick();
}

void Consumer::stop(stream::Task drained) {
    stopping_ = true;
    drained_ = std::move(drained);
    next_check_.cancel();
    for (const auto& [name, partition] : partitions_) partition->recall();
    advance();
}

void Consumer::tick() {
    tick_.start(tick_interval, [this] { tick(); });
    if (!stopping_ && !revoked_) {
        for (const auto& [name, partition] : partitions_) rewind(*partition);
    }
    advance();
}

void Consumer::advance() {
    if (!started_) return;
    while (const Message message{rd_kafka_consumer_poll(handle_.get(), 0)}) take(*message);
    if (revoked_ && may_give_up_revoked()) give_up_revoked();
    if (!stopping_ && !revoked_) read_records();
    commit();
    const auto done = [](const auto& entry) { return is_done(*entry.second); };
    if (drained_ && std::ranges::all_of(partitions_, done)) std::exchange(drained_, {})();
}

void Consumer::check() {
    const auto checked = subscription_.check();
    cluster_fault_ = checked ? std::nullopt : std::optional{checked.error()};
    if (checked) {
        check_backoff_.reset();
    } else {
        check_soon();
    }
    report();
}

void Consumer::check_soon() {
    if (started_ && !stopping_ && !next_check_.pending()) next_check_.start(check_backoff_.next(), [this] { check(); });
}

void Consumer::report() {
    if (unreadable_) {
        listeners_.report(stream::Trouble{*unreadable_, true});
    } else if (const auto& fault = cluster_fault_ ? cluster_fault_ : group_fault_) {
        listeners_.report(stream::Trouble{*fault});
    } else if (joined_) {
        listeners_.report(std::nullopt);
    }
}

void Consumer::read_records() {
    std::size_t count = 0;
    for (; count < records_at_once && !unreadable_ && resources_.memory.has_room(); ++count) {
        const Message message{rd_kafka_consume_queue(records_.get(), 0)};
        if (!message) break;
        take(*message);
    }
    if (count == records_at_once) mailbox_.address().post([this] { advance(); });
    for (const auto& [name, partition] : partitions_) {
        if (!partition->filling().empty() && partition->under_way() < deliveries_in_flight) cut(partition);
    }
}

void Consumer::take(const rd_kafka_message_t& message) {
    if (message.err != RD_KAFKA_RESP_ERR_NO_ERROR) return on_error(message);
    if (std::exchange(group_fault_, std::nullopt)) report();

    const char* topic = rd_kafka_topic_name(message.rkt);
    if (!last_read_ || last_read_->number() != message.partition || last_read_->topic() != topic) {
        last_read_ = find(topic, message.partition);
    }
    if (!last_read_) return;
    if (!view(message, record_)) return hold(message, "its headers are malformed");
    last_read_->add(record_, maker_);
    const auto& batch = last_read_->filling();
    if (batch.size() >= settings_.batch.count || (!batch.empty() && batch.bytes() >= settings_.batch.size)) {
        cut(last_read_);
    }
}

void Consumer::cut(const std::shared_ptr<Partition>& partition) {
    auto settled = [this, weak = std::weak_ptr{partition}](std::uint64_t serial, stream::Settlement settlement) {
        if (const auto owner = weak.lock()) owner->settle(serial, std::move(settlement));
        advance();
    };
    listeners_.deliver(partition->cut(mailbox_.once(std::move(settled))));
}

void Consumer::on_error(const rd_kafka_message_t& message) {
    switch (message.err) {
        // librdkafka skips what it cannot decode, and reading on would commit past it.
        case RD_KAFKA_RESP_ERR__BAD_MSG:
        case RD_KAFKA_RESP_ERR__BAD_COMPRESSION:
        case RD_KAFKA_RESP_ERR__NOT_IMPLEMENTED:
            if (message.rkt == nullptr) break;
            return hold(message, rd_kafka_message_errstr(&message));
        case RD_KAFKA_RESP_ERR__UNKNOWN_TOPIC:
        case RD_KAFKA_RESP_ERR__UNKNOWN_PARTITION:
        case RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART:
        case RD_KAFKA_RESP_ERR__TRANSPORT:
        case RD_KAFKA_RESP_ERR__TIMED_OUT: return check_soon();
        default: break;
    }
    group_fault_ = read_error(message.err, settings_.source.group, rd_kafka_message_errstr(&message));
    report();
}

void Consumer::hold(const rd_kafka_message_t& message, std::string_view reason) {
    unreadable_ =
        Error{ErrorCode::bad_record,
              "record " + core::printable(rd_kafka_topic_name(message.rkt)) + ":" + std::to_string(message.partition) +
                  ":" + std::to_string(message.offset) + ": librdkafka cannot read it (" + core::printable(reason) +
                  "). Stop the bridge, and move the group's offset past it with Kafka's own tool."};
    report();
}

void Consumer::rewind(Partition& partition) {
    const auto offset = partition.rewind_due();
    if (!offset) return;
    const auto list = empty_partition_list();
    auto* entry = rd_kafka_topic_partition_list_add(list.get(), partition.topic().c_str(), partition.number());
    entry->offset = *offset;
    const OwnedError error{rd_kafka_seek_partitions(handle_.get(), list.get(), patience_ms)};
    if (!error && entry->err == RD_KAFKA_RESP_ERR_NO_ERROR) partition.rewound();
}

void Consumer::commit() {
    if (committing_ || commit_pause_.pending()) return;
    const auto offsets = empty_partition_list();
    std::vector<std::shared_ptr<Partition>> due;
    for (const auto& [name, partition] : partitions_) {
        if (!partition->commit_due()) continue;
        rd_kafka_topic_partition_list_add(offsets.get(), name.first.c_str(), name.second)->offset =
            partition->begin_commit();
        due.push_back(partition);
    }
    if (due.empty()) return;
    committing_ = std::move(due);
    const auto answered = [](rd_kafka_t*, rd_kafka_resp_err_t code, rd_kafka_topic_partition_list_t* results,
                             void* self) { static_cast<Consumer*>(self)->on_commit(code, results); };
    if (const auto code = rd_kafka_commit_queue(handle_.get(), offsets.get(), events_.get(), answered, this)) {
        on_commit(code, nullptr);
    }
}

void Consumer::on_commit(rd_kafka_resp_err_t code, const rd_kafka_topic_partition_list_t* results) {
    const auto partitions = *std::exchange(committing_, std::nullopt);
    if (code == RD_KAFKA_RESP_ERR_NO_ERROR) {
        for (const auto& partition : partitions) {
            const auto* result =
                rd_kafka_topic_partition_list_find(results, partition->topic().c_str(), partition->number());
            if (result->err == RD_KAFKA_RESP_ERR_NO_ERROR) {
                partition->end_commit();
            } else {
                code = result->err;
            }
        }
    }
    commit_failed_ = code != RD_KAFKA_RESP_ERR_NO_ERROR;
    if (!commit_failed_) commit_backoff_.reset();
    commit_pause_.start(commit_failed_ ? commit_backoff_.next() : commit_interval, [this] { advance(); });

    if (!commit_failed_) {
        if (std::exchange(group_fault_, std::nullopt)) report();
    } else if (code != RD_KAFKA_RESP_ERR_REBALANCE_IN_PROGRESS) {
        group_fault_ = read_error(code, settings_.source.group, std::string{"commit: "} + rd_kafka_err2str(code));
        report();
    }
}

void Consumer::on_rebalance(rd_kafka_resp_err_t event, rd_kafka_topic_partition_list_t& list) {
    if (event == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS) return assign(list);

    // The group waits until `give_up_revoked`, so the next owner starts where the writes under way end.
    revoked_.reset(rd_kafka_topic_partition_list_copy(&list));
    commit_failed_ = false;
    for (const auto& entry : entries_of(list)) {
        if (const auto partition = find(entry.topic, entry.partition)) partition->recall();
    }
    if (closing_) return give_up_revoked();
    revoke_deadline_.start(revoke_time, [this] {
        give_up_revoked();
        advance();
    });
}

void Consumer::assign(rd_kafka_topic_partition_list_t& list) {
    for (const auto& entry : entries_of(list)) {
        partitions_[{entry.topic, entry.partition}] =
            std::make_shared<Partition>(entry.topic, entry.partition, resources_.memory);
        const Queue queue{rd_kafka_queue_get_partition(handle_.get(), entry.topic, entry.partition)};
        if (queue) rd_kafka_queue_forward(queue.get(), records_.get());
    }
    if (is_cooperative()) {
        const OwnedError only_when_closing{rd_kafka_incremental_assign(handle_.get(), &list)};
    } else {
        rd_kafka_assign(handle_.get(), &list);
    }
    last_read_.reset();
    joined_ = true;
    group_fault_.reset();
    resources_.log(LogLevel::info, "reads " + std::to_string(partitions_.size()) + " partitions in group " +
                                       core::in_quotes(settings_.source.group));
    report();
}

bool Consumer::may_give_up_revoked() const {
    const bool can_commit = !commit_failed_ && rd_kafka_assignment_lost(handle_.get()) == 0;
    return std::ranges::all_of(entries_of(*revoked_), [&](const auto& entry) {
        const auto partition = find(entry.topic, entry.partition);
        return !partition || (can_commit ? is_done(*partition) : partition->under_way() == 0);
    });
}

void Consumer::give_up_revoked() {
    const auto list = std::move(revoked_);
    revoke_deadline_.cancel();
    last_read_.reset();
    bool clean = true;
    for (const auto& entry : entries_of(*list)) {
        if (const auto gone = partitions_.extract({entry.topic, entry.partition})) clean &= is_done(*gone.mapped());
    }
    if (partitions_.empty()) unreadable_.reset();
    if (!clean && !closing_) {
        resources_.log(LogLevel::warning, "lost partitions before their offsets were committed, so records may repeat");
    }
    if (is_cooperative()) {
        const OwnedError only_when_closing{rd_kafka_incremental_unassign(handle_.get(), list.get())};
    } else {
        rd_kafka_assign(handle_.get(), nullptr);
    }
}

bool Consumer::is_cooperative() const {
    return rd_kafka_rebalance_protocol(handle_.get()) == std::string_view{"COOPERATIVE"};
}

std::shared_ptr<Partition> Consumer::find(const char* topic, std::int32_t number) const {
    const auto found = partitions_.find({topic, number});
    return found == partitions_.end() ? nullptr : found->second;
}

}  // namespace s2s::kafka
