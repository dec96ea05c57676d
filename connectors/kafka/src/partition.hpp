#pragma once

#include <s2s/stream/connector.hpp>

#include "mapping.hpp"

#include <deque>

namespace s2s::kafka {

/// One assigned partition: the batch that is being filled, the deliveries under way, and how far its offset may move.
/// The offset never passes a record that is not delivered.
class Partition {
public:
    Partition(std::string topic, std::int32_t number, core::Account memory);

    [[nodiscard]] const std::string& topic() const noexcept { return topic_; }
    [[nodiscard]] std::int32_t number() const noexcept { return number_; }

    /// Drops the record while the partition is recalled, as it will then be read again.
    void add(const Record& record, FlowFileMaker& maker);
    [[nodiscard]] const Batch& filling() const noexcept { return filling_; }

    /// Makes a delivery of what was added. `settled` hears its serial number, on any thread, to pass to `settle`.
    stream::Delivery cut(Function<void(std::uint64_t, stream::Settlement)> settled);
    void settle(std::uint64_t serial, stream::Settlement settlement);
    [[nodiscard]] std::size_t under_way() const noexcept { return under_way_.size(); }

    /// Takes no more records, and asks for those under way back.
    void recall();

    /// The offset to read again from, once records were given back and all deliveries have ended.
    [[nodiscard]] std::optional<std::int64_t> rewind_due() const noexcept;
    void rewound();

    [[nodiscard]] bool commit_due() const noexcept { return delivered_to_ != committed_; }

    /// One at a time, and only when it is due. Gives the offset to commit.
    std::int64_t begin_commit();
    void end_commit();

private:
    struct UnderWay {
        std::vector<std::int64_t> offsets;
        std::optional<stream::Settlement> settlement{};
    };

    std::string topic_;
    std::int32_t number_;
    core::Account memory_;
    Batch filling_;
    std::vector<std::int64_t> offsets_;
    core::Reservation reservation_;
    std::deque<UnderWay> under_way_;
    std::uint64_t first_serial_ = 0;
    std::stop_source recall_;
    std::optional<std::int64_t> first_given_back_;
    std::optional<std::int64_t> delivered_to_;
    std::optional<std::int64_t> committing_;
    std::optional<std::int64_t> committed_;
    stream::AckWatchers await_next_commit_;
    stream::AckWatchers await_this_commit_;
};

}  // namespace s2s::kafka
