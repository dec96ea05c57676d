#include <s2s/kafka/cluster.hpp>

#include "errors.hpp"
#include "make_on.hpp"
#include "reader.hpp"

#include <set>

namespace s2s::kafka {
namespace {

constexpr std::size_t prefetch = 4U << 20U;
constexpr stream::Duration partition_check_interval{30'000};
constexpr std::size_t records_at_once = 4096;

/// Reads all of a topic from its beginning, in no group, and goes on for good. It lives on its own thread.
class Follower {
public:
    Follower(const ClusterOptions& cluster, std::string topic, Cluster::FollowListeners listeners,
             stream::Executor& thread, stream::Log log)
        : name_{std::move(topic)},
          listeners_{std::move(listeners)},
          backoff_{thread},
          next_check_{thread},
          mailbox_{thread},
          handle_{RD_KAFKA_CONSUMER, reader_conf(cluster, prefetch, false), thread, std::move(log), {}},
          queue_{rd_kafka_queue_new(handle_.get()), mailbox_.each([this] { read(); })} {
        next_check_.start({}, [this] { check(); });
    }
    Follower(const Follower&) = delete;
    Follower& operator=(const Follower&) = delete;
    ~Follower() {
        for (int partition = 0; partition < partitions_; ++partition) rd_kafka_consume_stop(topic_.get(), partition);
    }

private:
    void check() {
        try {
            auto found = handle_.look_up(name_);
            if (!topic_) topic_ = std::move(found.topic);
            for (; partitions_ < found.partitions; ++partitions_) {
                if (rd_kafka_consume_start_queue(topic_.get(), partitions_, RD_KAFKA_OFFSET_BEGINNING, queue_.get()) !=
                    0) {
                    throw topic_read_error(rd_kafka_last_error(), name_);
                }
            }
            next_check_.start(partition_check_interval, [this] { check(); });
        } catch (const Error& error) {
            if (!is_whole_) listeners_.state(error);
            next_check_.start(backoff_.next(), [this] { check(); });
        }
    }

    void read() {
        for (std::size_t count = 0; count < records_at_once; ++count) {
            const Message message{rd_kafka_consume_queue(queue_.get(), 0)};
            if (!message) return;
            if (!has_failed_) take(*message);
        }
        mailbox_.address().post([this] { read(); });
    }

    void take(const rd_kafka_message_t& message) {
        if (message.err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
            ended_.insert(message.partition);
            if (std::ssize(ended_) == partitions_ && !std::exchange(is_whole_, true)) listeners_.state(std::nullopt);
        } else if (message.err != RD_KAFKA_RESP_ERR_NO_ERROR) {
            if (!is_whole_) listeners_.state(topic_read_error(message.err, name_));
        } else if (view(message, record_); record_.key) {
            try {
                listeners_.record(*record_.key, record_.value);
            } catch (const Error& error) {
                has_failed_ = true;
                listeners_.state(error);
            }
        }
    }

    std::string name_;
    Cluster::FollowListeners listeners_;
    int partitions_ = 0;
    std::set<std::int32_t> ended_;
    bool is_whole_ = false;
    bool has_failed_ = false;
    Record record_;
    stream::Backoff backoff_;
    stream::Timer next_check_;
    stream::Mailbox mailbox_;
    Handle handle_;
    WatchedQueue queue_;
    Topic topic_;
};

}  // namespace

void Cluster::follow(std::string topic, FollowListeners listeners) {
    auto& thread = *threads_.emplace_back(stream::start_thread("s2s-follower"));
    followers_.push_back(make_on<Follower>(thread, options_, std::move(topic), std::move(listeners), thread, log_));
}

}  // namespace s2s::kafka
