#pragma once

#include <s2s/kafka/options.hpp>

#include "handle.hpp"

namespace s2s::kafka {

/// A member of the group on a ledger's topic. The one who has its first partition is chosen. It ignores the records,
/// and lives on its own thread, where no transaction can keep it from the group.
class Election {
public:
    /// Throws `bad_config`.
    Election(const ClusterOptions& cluster, LedgerOptions ledger, stream::Executor& thread, stream::Log log);

    /// Leaves the group, so that another is chosen at once.
    ~Election();

    void start(std::function<void(Result<bool>)> listener);

private:
    void tick();
    void poll();
    void check();
    void check_soon();
    void on_rebalance(rd_kafka_resp_err_t event, rd_kafka_topic_partition_list_t& list);

    LedgerOptions ledger_;
    std::function<void(Result<bool>)> listener_;
    std::optional<bool> chosen_;
    bool subscribed_ = false;
    stream::Backoff backoff_;
    stream::Timer tick_;
    stream::Timer next_check_;
    stream::Mailbox mailbox_;
    Handle handle_;
    WatchedQueue events_;
};

}  // namespace s2s::kafka
