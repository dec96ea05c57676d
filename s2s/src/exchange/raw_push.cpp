#include "exchange/raw_session.hpp"
#include "wire/packet_writer.hpp"

namespace s2s::core {
namespace {

constexpr std::chrono::seconds suspicious_silence{2};

/// More than the sockets' buffers hold. NiFi is then reading, and a full queue does not interrupt it.
constexpr std::uint64_t surely_being_read = 16U << 20U;

/// On an open connection, NiFi says nothing of a queue that has filled: the push just hangs. A handshake tells.
Task<void> watch_for_refusal(const LinkSpec& spec) {
    while (true) {
        co_await sleep_for(suspicious_silence);
        const auto probe = co_await attempt(RawSession::open(spec));
        const auto code = probe ? std::nullopt : std::optional{probe.error().code()};
        if (code == ErrorCode::destination_full || code == ErrorCode::port_stopped || code == ErrorCode::unknown_port ||
            code == ErrorCode::forbidden) {
            throw Error{probe.error()};
        }
    }
}

class RawUpload final : public Upload {
public:
    RawUpload(const LinkSpec& spec, RawSession& session)
        : spec_{spec}, session_{session}, writer_{raw::packet_separator, spec.terms.compression} {
        session_.enter_transaction();
        raw::append_utf(session_.output(), raw::request_push);
    }

    Task<void> write(const Batch& batch) override { return watched(write_packets(batch)); }

    Task<void> finish() override {
        writer_.check_complete();
        raw::append_response(session_.output(), ResponseCode::finish_transaction);
        co_await watched(session_.flush());
    }

    Task<void> verify() override {
        const auto theirs = co_await watched(session_.expect(ResponseCode::confirm_transaction));
        if (theirs.message == writer_.checksum()) co_return;
        raw::append_response(session_.output(), ResponseCode::bad_checksum);
        session_.connection().socket().write_if_possible(session_.output());
        throw checksum_mismatch(session_.peer());
    }

    Task<void> confirm() override {
        // A connection that is already closed cannot commit, which is better to know than to leave open.
        if (!session_.connection().usable()) throw session_.connection().socket().closed();
        raw::append_response(session_.output(), ResponseCode::confirm_transaction);
        const auto sent = co_await attempt(session_.flush());
        if (!sent) throw after_confirming(sent.error());
    }

    Task<bool> outcome() override {
        auto response = co_await attempt(
            session_.expect(ResponseCode::transaction_finished, ResponseCode::finished_but_destination_full));
        if (!response) throw after_confirming(response.error());
        session_.leave_transaction();
        co_return response.value().code == ResponseCode::finished_but_destination_full;
    }

private:
    template <class T>
    Task<T> watched(Task<T> task) {
        if (sent_ > surely_being_read) return task;
        return guarded(std::move(task), watch_for_refusal(spec_));
    }

    /// The last small packets wait for the next write, so a small transaction takes one.
    Task<void> write_packets(const Batch& batch) {
        writer_.start(batch);
        while (writer_.has_more()) {
            const auto run = writer_.next(session_.output());
            if (run.empty() && !writer_.has_more() && session_.output().size() < PacketWriter::worth_a_write) break;
            const auto size = session_.output().size() + run.size();
            co_await session_.flush(run);
            sent_ += size;
        }
    }

    const LinkSpec& spec_;
    RawSession& session_;
    PacketWriter writer_;
    std::uint64_t sent_ = 0;
};

class RawPushLink final : public PushLink {
public:
    RawPushLink(LinkSpec spec, std::unique_ptr<RawSession> session)
        : spec_{std::move(spec)}, session_{std::move(session)} {}

    Task<std::unique_ptr<Upload>> begin(bool /*repeatable*/) override {
        co_return std::make_unique<RawUpload>(spec_, *session_);
    }
    [[nodiscard]] bool usable() const override { return session_->usable(); }

private:
    LinkSpec spec_;
    std::unique_ptr<RawSession> session_;
};

}  // namespace

Task<std::shared_ptr<PushLink>> open_raw_push(LinkSpec spec) {
    auto session = co_await RawSession::open(spec);
    co_return std::make_shared<RawPushLink>(std::move(spec), std::move(session));
}

}  // namespace s2s::core
