#pragma once

#include <s2s/sender.hpp>

#include "client/site_handle.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <set>

namespace s2s {

/// Callers and the I/O thread meet here, under one lock that is never held while anyone waits for NiFi.
class [[gnu::visibility("hidden")]] Sender::State : public std::enable_shared_from_this<State> {
public:
    State(std::shared_ptr<core::SiteHandle> site, std::string port, const SenderOptions& options);

    void submit(std::span<const AttributeView> attributes, std::string_view content);
    void flush();
    [[nodiscard]] std::uint64_t committed() const;
    void cancel();

    /// Cancels, and lets go of the client on this thread, as the last owner of a context waits for its thread.
    void close();

private:
    using Lock = std::unique_lock<std::mutex>;

    /// One transaction's FlowFiles. The batch is null once they are committed.
    struct Parcel {
        core::SharedBatch batch;
        std::size_t count = 0;
        bool under_way = false;
    };

    struct Slot {
        std::unique_ptr<core::Lane> lane;
        std::size_t under_way = 0;
        bool stopped = false;
    };

    template <class Condition>
    void wait_until(Lock& lock, Condition condition);
    void advance();
    Slot* free_slot();
    Parcel* next_parcel();
    [[nodiscard]] bool filling_is_full() const noexcept;
    void on_result(Slot& slot, Parcel& parcel, Result<SendResult> result);
    void on_failure(const Error& error);

    std::shared_ptr<core::SiteHandle> site_;
    std::string port_;
    SenderOptions options_;
    BatchLimits limits_;

    mutable std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Slot> slots_;
    std::deque<Parcel> parcels_;
    Batch filling_;
    core::Time filling_since_;
    std::size_t under_way_ = 0;
    std::uint64_t submitted_ = 0;
    std::uint64_t wanted_now_ = 0;  ///< A flush waits for this many.
    std::uint64_t committed_ = 0;
    std::set<std::string> peers_seen_;

    std::optional<core::Time> failing_since_;
    core::Duration retry_delay_{};
    bool resting_ = false;
    std::optional<Error> failure_;  ///< Not yet thrown.
    bool halted_ = false;           ///< Until a call comes after the one that threw.
    std::stop_source cancelled_;
    bool ended_in_doubt_ = false;
};

}  // namespace s2s
