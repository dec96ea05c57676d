#pragma once

#include "handle.hpp"
#include "mapping.hpp"

#include <atomic>
#include <list>
#include <map>

namespace s2s::kafka {

/// Writes records, and answers for them once every replica in sync has them. It lives on its own thread.
class Producer {
public:
    /// What the writes of one lane share.
    struct Lane {
        explicit Lane(SinkOptions options) : maker{std::move(options)} {}

        RecordMaker maker;
        /// Set by the first failure, or from another thread. Nothing more is sent while it is.
        std::atomic<bool> stopped = false;
    };

    /// Throws `bad_config`.
    Producer(ClusterOptions cluster, stream::Executor& thread, stream::Log log);

    /// These two are for any thread.
    [[nodiscard]] stream::Executor& thread() const noexcept { return thread_; }
    [[nodiscard]] std::size_t max_record_size() const noexcept { return max_record_size_; }

    /// Whether a broker answers, and has the topic if one is given.
    Result<void> probe(const std::optional<std::string>& topic);

    void write(std::shared_ptr<Lane> lane, stream::Records records, const core::Account& memory,
               Function<void(stream::Answer)> done);

private:
    struct Write;
    using Writes = std::list<Write>;

    /// What librdkafka hands back with a record's delivery report.
    struct Receipt {
        Writes::iterator write;
    };

    struct Write {
        std::shared_ptr<Lane> lane;
        stream::Records records;  ///< librdkafka sends the values from here.
        core::Reservation copies;
        Function<void(stream::Answer)> done;
        std::vector<Receipt> receipts{};
        std::size_t awaited = 1;  ///< Reports, and one more while records are being handed over.
        stream::Answer answer{};
    };

    void open();
    void replace_if_broken();
    rd_kafka_topic_t* look_up(const std::string& name);
    void send(Write& write, std::size_t index);
    void on_report(const rd_kafka_message_t& message);
    void count_down(Writes::iterator write);
    [[nodiscard]] Error too_large(std::uint64_t content_size) const;

    ClusterOptions cluster_;
    stream::Executor& thread_;
    stream::Log log_;
    std::size_t max_record_size_ = 0;
    Writes writes_;
    std::optional<Handle> handle_;
    std::map<std::string, Topic, std::less<>> topics_;  ///< Only those that exist.
};

}  // namespace s2s::kafka
