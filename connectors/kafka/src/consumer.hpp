#pragma once

#include <s2s/options.hpp>

#include "handle.hpp"
#include "rejoiner.hpp"
#include "subscription.hpp"

#include <map>

namespace s2s::kafka {

/// A member of a group, which turns its partitions into deliveries and commits what is settled. It lives on its own
/// thread.
///
/// Records have a queue apart from the group's events. With no room, that queue is just left alone: librdkafka stops
/// fetching once it is full, nothing that was fetched is thrown away, and the group still sees the member poll.
class Consumer {
public:
    struct Settings {
        ClusterOptions cluster;
        SourceOptions source;
        BatchLimits batch;
        std::size_t prefetch = 0;
    };

    struct Listeners {
        std::function<void(stream::Delivery)> deliver;
        std::function<void(std::optional<stream::Trouble>)> report;
    };

    /// Throws `bad_config`. `resources` has this consumer's thread in place of the runtime.
    Consumer(Settings settings, stream::Resources resources, Listeners listeners);

    /// Leaves the group, which blocks for a bounded time.
    ~Consumer();

    /// With `acks_are_held`, it passes records on by the clock, and not as earlier ones are settled.
    void start(bool acks_are_held);
    void stop(stream::Task drained);

private:
    using Partitions = std::map<std::pair<std::string, std::int32_t>, std::shared_ptr<Partition>>;

    void tick();
    void advance();
    void check();
    void check_soon();
    void report();

    void read_records();
    void take(const rd_kafka_message_t& message);
    bool rejoin();
    void fetch_bookmark(Partition& partition, std::int64_t offset);
    void cut(const std::shared_ptr<Partition>& partition);
    void cut_all();
    Partition::Settled settled_in(const std::shared_ptr<Partition>& partition);
    void on_error(const rd_kafka_message_t& message);
    void hold(const rd_kafka_message_t& message, std::string_view reason);
    void rewind(Partition& partition);

    void commit();
    void on_commit(rd_kafka_resp_err_t code, const rd_kafka_topic_partition_list_t* results);

    void on_rebalance(rd_kafka_resp_err_t event, rd_kafka_topic_partition_list_t& list);
    void assign(rd_kafka_topic_partition_list_t& list);
    [[nodiscard]] bool may_give_up_revoked() const;
    void give_up_revoked();
    [[nodiscard]] bool is_cooperative() const;
    [[nodiscard]] std::shared_ptr<Partition> find(const char* topic, std::int32_t number) const;

    Settings settings_;
    stream::Resources resources_;
    Listeners listeners_;
    stream::Mailbox mailbox_;
    Handle handle_;
    WatchedQueue events_;
    WatchedQueue records_;
    Subscription subscription_;
    FlowFileMaker maker_;
    Record record_;
    Partitions partitions_;
    std::shared_ptr<Partition> last_read_;
    Rejoiner rejoiner_;
    bool runs_have_ended_ = false;

    bool started_ = false;
    bool acks_are_held_ = false;
    bool joined_ = false;
    bool stopping_ = false;
    bool closing_ = false;
    stream::Task drained_;
    PartitionList revoked_;  ///< Not null while the group waits for these.
    std::optional<std::vector<std::shared_ptr<Partition>>> committing_;
    bool commit_failed_ = false;

    std::optional<Error> cluster_fault_;  ///< Until a check passes.
    std::optional<Error> group_fault_;    ///< Until the group gets something done.
    std::optional<Error> unreadable_;     ///< No record is read until the next assignment.

    stream::Backoff check_backoff_;
    stream::Backoff commit_backoff_;
    stream::Timer tick_;
    stream::Timer next_cut_;
    stream::Timer next_check_;
    stream::Timer commit_pause_;
    stream::Timer revoke_deadline_;
};

}  // namespace s2s::kafka
