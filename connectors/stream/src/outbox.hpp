#pragma once

#include <s2s/stream/connector.hpp>
#include <s2s/stream/mailbox.hpp>

#include "health.hpp"

#include <list>

namespace s2s::stream {

/// The deliveries of one lane on their way into a sink. All retrying happens here.
///
/// After a failure it lets the writes under way end, backs off, and goes on from the first record that is not
/// delivered. Its length is bounded by the budget, which its records count against.
class Outbox {
public:
    Outbox(Lane lane, const Source& source, Sink& sink, Resources resources, Health& health);

    void add(Delivery delivery);

private:
    using RecallWatch = std::stop_callback<std::function<void()>>;

    struct Entry {
        Delivery delivery;
        Indices undelivered;
        std::size_t writing = 0;  ///< How many of those, from the first, are with the writer.
        std::unique_ptr<RecallWatch> recall_watch{};
    };
    using Place = std::list<Entry>::iterator;

    void advance();
    void return_recalled();
    void write(Place entry);
    void on_answer(Place entry, const Answer& answer, bool alone);
    void on_success(std::size_t written, bool whole);
    void on_failure(Place entry, const Failure& failure, std::size_t written, bool alone);
    void hand_back(Place entry, std::optional<Rejection> rejection = {});
    void watch_for_silence();
    [[nodiscard]] Error naming(const Entry& entry, std::size_t index, const Error& error) const;

    Lane lane_;
    const Source& source_;
    Sink& sink_;
    Resources resources_;
    Health& health_;
    std::list<Entry> entries_;
    std::unique_ptr<Writer> writer_;
    std::size_t writes_ = 0;
    std::size_t answers_ = 0;
    bool writer_stopped_ = false;
    std::size_t failures_in_a_row_ = 0;
    /// While a bad record is being looked for: the most records in a write, and there is one write at a time.
    std::optional<std::size_t> narrowed_to_;
    Backoff backoff_;
    Timer retry_;
    Timer recall_grace_;
    Timer silence_;
    Mailbox mailbox_;
};

}  // namespace s2s::stream
