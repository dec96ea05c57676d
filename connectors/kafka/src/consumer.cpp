#include "consumer.hpp"

#include <s2s/core/text.hpp>

#include "errors.hpp"

#include <algorithm>
#include <cstring>

namespace s2s::kafka {
namespace {

using stream::Duration;

constexpr Duration tick_interval{1000};
constexpr Duration commit_interval{100};
constexpr Duration cut_interval{100};
constexpr Duration flush_time{5000};
/// Long enough for a recalled write to be cut short, and far below the group's max.poll.interval.ms.
constexpr Duration revoke_time{10'000};
/// While a partition has this many deliveries under way, its next one grows. So batches are as large as load makes
/// them.
constexpr std::size_t deliveries_in_flight = 2;
/// After this many records, acks and the group's events get their turn.
constexpr std::size_t records_at_once = 4096;

/// What no pattern may match. A topic that is named outright is meant.
std::string hidden_topics(const SourceOptions& source) {
    std::string list = "^__consumer_offsets$,^__transaction_state$,^__share_group_state$";
    for (const auto& reserved : source.reserved) {
        const auto is_named = [&](const std::string& topic) {
            return stream::NamePattern{topic}.is_literal() && reserved.matches(topic);
        };
        if (std::ranges::none_of(source.topics, is_named)) list.append(",").append(reserved.to_regex());
    }
    return list;
}

Conf consumer_conf(const Consumer::Settings& settings) {
    auto defaults = prefetch_properties(settings.prefetch);
    // A record ends the wait at once. A longer one would hold up a rewind, and a shorter one wakes idle routes.
    defaults.emplace_back("fetch.wait.max.ms", "1000");
    defaults.emplace_back("topic.blacklist", hidden_topics(settings.source));
    const Properties fixed{{"group.id", settings.source.group},
                           {"enable.auto.commit", "false"},
                           {"enable.auto.offset.store", "false"},
                           {"auto.offset.reset", "earliest"}};
    return make_conf(settings.cluster, defaults, fixed);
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
      rejoiner_{[this] {
                    return std::make_unique<Reader>(settings_.cluster, settings_.prefetch, resources_.runtime,
                                                    resources_.log, mailbox_.each([this] { advance(); }));
                },
                settings_.source.headers, resources_},
      check_backoff_{resources_.runtime},
      commit_backoff_{resources_.runtime},
      tick_{resources_.runtime},
      next_cut_{resources_.runtime},
      next_check_{resources_.runtime},
      commit_pause_{resources_.runtime},
      revoke_deadline_{resources_.runtime} {
    // Several batches must fit in the account, or one would be sent while none is read.
    settings_.batch.size = std::min<std::uint64_t>(settings_.batch.size, resources_.memory.limit() / 8);
}

Consumer::~Consumer() {
    stopping_ = closing_ = true;
    if (revoked_) give_up_revoked();
    handle_.leave_group(events_.get());
}

void Consumer::start(bool acks_are_held) {
    acks_are_held_ = acks_are_held;
    started_ = true;
    resources_.memory.on_release(mailbox_.each([this] { advance(); }));
    check();
    tick();
}

void Consumer::stop(stream::Task drained) {
    stopping_ = true;
    drained_ = std::move(drained);
    next_check_.cancel();
    const auto recall_all = [this] {
        for (const auto& [name, partition] : partitions_) partition->recall();
    };
    if (acks_are_held_) {
        // Windows and merges write what they have when they stop, and a recall would undo that.
        cut_all();
        next_cut_.start(flush_time, recall_all);
    } else {
        recall_all();
    }
    advance();
}

void Consumer::tick() {
    tick_.start(tick_interval, [this] { tick(); });
    if (!stopping_ && !revoked_) {
        for (const auto& [name, partition] : partitions_) rewind(*partition);
    }
    // A chunk is late only by the time in which it could have been read.
    const bool reading = !stopping_ && !revoked_ && !cluster_fault_ && !group_fault_ && !unreadable_;
    if (reading && !runs_have_ended_ && resources_.memory.has_room()) {
        for (const auto& [name, partition] : partitions_) {
            partition->wait_for_chunks(tick_interval, settings_.source.chunk_wait);
            runs_have_ended_ = runs_have_ended_ || partition->has_ended_run();
        }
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
        if (runs_have_ended_) {
            if (rejoin()) continue;
            break;
        }
        const Message message{rd_kafka_consume_queue(records_.get(), 0)};
        if (!message) break;
        take(*message);
    }
    if (count == records_at_once) mailbox_.address().post([this] { advance(); });
    for (const auto& [name, partition] : partitions_) {
        if (!partition->filling().empty() && partition->under_way() < deliveries_in_flight) cut(partition);
    }
    if (acks_are_held_ && count > 0 && !next_cut_.pending()) next_cut_.start(cut_interval, [this] { cut_all(); });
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
    if (last_read_->needs_bookmark(record_)) fetch_bookmark(*last_read_, record_.offset);
    last_read_->add(record_, maker_);
    runs_have_ended_ = runs_have_ended_ || last_read_->has_ended_run();
    const auto& batch = last_read_->filling();
    if (batch.size() >= settings_.batch.count || (!batch.empty() && batch.bytes() >= settings_.batch.size)) {
        cut(last_read_);
    }
}

/// Gives whether it got on. No other record is read meanwhile, as none may come between the pieces of a FlowFile.
bool Consumer::rejoin() {
    if (rejoiner_.is_busy()) {
        auto piece = rejoiner_.next(settled_in(rejoiner_.partition()));
        if (piece) listeners_.deliver(std::move(*piece));
        return piece || !rejoiner_.is_busy();
    }
    const auto has_ended_run = [](const auto& entry) { return entry.second->has_ended_run(); };
    const auto found = std::ranges::find_if(partitions_, has_ended_run);
    runs_have_ended_ = found != partitions_.end();
    if (!runs_have_ended_) return true;
    cut_all();
    rejoiner_.begin(found->second);
    return true;
}

void Consumer::fetch_bookmark(Partition& partition, std::int64_t offset) {
    if (partition.recall_token().stop_requested()) return;
    const auto list = empty_partition_list();
    const auto* entry = rd_kafka_topic_partition_list_add(list.get(), partition.topic().c_str(), partition.number());
    if (rd_kafka_committed(handle_.get(), list.get(), patience_ms) != RD_KAFKA_RESP_ERR_NO_ERROR ||
        entry->err != RD_KAFKA_RESP_ERR_NO_ERROR) {
        return partition.read_again(offset);
    }
    const std::string_view metadata{static_cast<const char*>(entry->metadata), entry->metadata_size};
    partition.resume_at(Bookmark::from(entry->offset, metadata).value_or(Bookmark{offset}));
}

void Consumer::cut(const std::shared_ptr<Partition>& partition) {
    listeners_.deliver(partition->cut(settled_in(partition)));
}

void Consumer::cut_all() {
    for (const auto& [name, partition] : partitions_) {
        if (!partition->filling().empty()) cut(partition);
    }
}

Partition::Settled Consumer::settled_in(const std::shared_ptr<Partition>& partition) {
    return mailbox_.once([this, weak = std::weak_ptr{partition}](std::uint64_t serial, stream::Settlement settlement) {
        if (const auto owner = weak.lock()) owner->settle(serial, std::move(settlement));
        advance();
    });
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
        const auto bookmark = partition->begin_commit();
        auto* entry = rd_kafka_topic_partition_list_add(offsets.get(), name.first.c_str(), name.second);
        entry->offset = bookmark.offset();
        if (const auto metadata = bookmark.metadata(); !metadata.empty()) {
            // The list frees it.
            entry->metadata =
                std::memcpy(rd_kafka_mem_malloc(nullptr, metadata.size()), metadata.data(), metadata.size());
            entry->metadata_size = metadata.size();
        }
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
