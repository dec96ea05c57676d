#pragma once

#include <s2s/kafka/options.hpp>
#include <s2s/options.hpp>
#include <s2s/stream/journal.hpp>
#include <s2s/stream/letter_box.hpp>

#include <memory>
#include <vector>

namespace s2s::kafka {

/// One Kafka cluster's topics as sources and sinks. Each source has a consumer of its own, so that routes never
/// rebalance each other, and all sinks share one producer. Each of those has a thread, which this object owns.
class Cluster {
public:
    Cluster(ClusterOptions options, stream::Log log);

    /// Waits for its threads, so all that it made must be gone.
    ~Cluster();

    /// Shares this one's producer, and owns the threads of what it makes itself. So those can end with one route.
    [[nodiscard]] std::unique_ptr<Cluster> sibling() const;

    /// These two throw `bad_config` for properties that librdkafka refuses. They do not wait for a broker.
    /// `prefetch` is what librdkafka may read ahead, outside the account. One fetch can add as much again.
    [[nodiscard]] std::unique_ptr<stream::Source> source(SourceOptions options, BatchLimits batch, std::size_t prefetch,
                                                         const stream::Resources& resources);
    [[nodiscard]] std::unique_ptr<stream::Sink> sink(SinkOptions options, const stream::Resources& resources);

    /// Its journals write through a producer of their own. It throws as those do.
    [[nodiscard]] std::unique_ptr<stream::JournalStore> journals(LedgerOptions ledger, SinkOptions records,
                                                                 std::optional<SinkOptions> dead_letters,
                                                                 const stream::Resources& resources);

    /// They run on a thread of the follower's own.
    struct FollowListeners {
        /// Each record that has a key. An `Error` from it ends the following, and goes to `state`.
        std::function<void(std::string_view key, std::optional<std::string_view> value)> record;
        /// Why the topic has not yet been read to its end, or nothing once it has.
        std::function<void(const std::optional<Error>&)> state;
    };

    /// Reads a topic from its beginning, for as long as this object lives.
    void follow(std::string topic, FollowListeners listeners);

    /// The dead letters in a topic. Not for the runtime's thread.
    [[nodiscard]] std::unique_ptr<stream::LetterBox> letter_box(std::string topic);

private:
    struct SharedProducer;

    ClusterOptions options_;
    stream::Log log_;
    std::vector<std::unique_ptr<stream::Executor>> threads_;
    std::vector<std::shared_ptr<void>> followers_;
    std::shared_ptr<SharedProducer> shared_;
};

/// The topic and the key that a sink would give a record. Throws as it would reject it.
std::pair<std::string, std::optional<std::string>> place_of(const SinkOptions& options, const FlowFileView& flow_file);

}  // namespace s2s::kafka
