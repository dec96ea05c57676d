#include <s2s/nifi/ports.hpp>

#include <s2s/core/pieces.hpp>
#include <s2s/core/text.hpp>
#include <s2s/stream/mailbox.hpp>

#include "screen.hpp"

namespace s2s::nifi {
namespace {

using stream::Answer;
using stream::Verdict;

/// NiFi answers a FlowFile that it cannot take with a close or a 500, and never says which it was.
Verdict verdict_on(const Error& error) {
    switch (error.code()) {
        case ErrorCode::bad_record:
        case ErrorCode::too_large:
        case ErrorCode::connection_lost:
        case ErrorCode::server_error: return Verdict::suspect;
        default: return Verdict::retry;
    }
}

class PortWriter final : public stream::Writer {
public:
    PortWriter(std::unique_ptr<core::Lane> lane, const stream::Resources& resources)
        : lane_{std::move(lane)}, memory_{resources.memory}, mailbox_{resources.runtime} {}

    void write(stream::Records records, Function<void(Answer)> done) override {
        const auto piece = core::piece_of(*records);
        const bool continues = piece && piece->offset > 0;
        // The source gave up the FlowFile before this one.
        if (!continues) push_.reset();

        Answer rest;
        if (stopped_ || (continues && (!push_ || piece->offset != pushed_))) {
            stream::leave_unsent(rest, 0, records->size());
        } else {
            rest = screen(*records);
        }
        stopped_ = !rest.empty();
        const auto count = records->size() - rest.size();
        auto answer = mailbox_.once([this, count, rest = std::move(rest), done = std::move(done)](const auto& sent) {
            Answer all;
            if (!sent) {
                stopped_ = true;
                stream::fail(all, 0, count, verdict_on(sent.error()), sent.error());
            }
            all.insert(all.end(), rest.begin(), rest.end());
            done(std::move(all));
        });

        if (count == 0) {
            answer(Result<void>{});
        } else if (!piece) {
            lane_->send(stream::select(records, stream::first_indices(count), memory_), std::move(answer));
        } else {
            write_piece(std::move(records), *piece, std::move(answer));
        }
    }

    void resume() override {
        stopped_ = false;
        push_.reset();
        lane_->resume();
    }

    void cancel() override {
        stopped_ = true;
        lane_->cancel();
    }

private:
    template <class Answerer>
    void write_piece(stream::Records records, const core::Piece& piece, Answerer answer) {
        if (piece.offset == 0) push_ = lane_->begin();
        pushed_ = piece.offset + (*records)[0].content.size();
        if (!piece.last) {
            push_->write(std::move(records), std::move(answer));
            return;
        }
        // The commit repeats any error of this write.
        push_->write(std::move(records), [](const Result<void>&) {});
        auto& push = *push_;
        push.commit([alive = std::move(push_), answer = std::move(answer)](Result<SendResult> sent) mutable {
            answer(std::move(sent));
        });
    }

    std::unique_ptr<core::Lane> lane_;
    core::Account memory_;
    std::unique_ptr<core::Push> push_;
    std::uint64_t pushed_ = 0;
    bool stopped_ = false;
    stream::Mailbox mailbox_;
};

Result<void> check_input_port(const std::vector<Port>& ports, const std::string& wanted) {
    std::string offered;
    for (const auto& port : ports) {
        if (port.type != PortType::input) continue;
        if (!core::equals_ignoring_case(port.id, wanted) && port.name != wanted) {
            offered += (offered.empty() ? "" : ", ") + core::in_quotes(port.name);
        } else if (port.state == "RUNNING") {
            return {};
        } else {
            return Error{ErrorCode::port_stopped,
                         "NiFi's input port " + core::in_quotes(port.name) + " is not running. Start it in NiFi."};
        }
    }
    return Error{ErrorCode::unknown_port,
                 "NiFi has no input port " + core::in_quotes(wanted) + ". It offers " +
                     (offered.empty() ? "none" : core::printable(offered, 2000)) +
                     ". A port must allow remote connections, and with TLS it is hidden without the policy "
                     "\"receive data via site-to-site\"."};
}

class PortSink final : public stream::Sink {
public:
    PortSink(std::shared_ptr<core::Site> site, std::string port, stream::Resources resources)
        : site_{std::move(site)},
          port_{std::move(port)},
          resources_{std::move(resources)},
          mailbox_{resources_.runtime} {}
    ~PortSink() override { probes_.request_stop(); }

    /// A lane uploads one transaction while it commits the one before.
    [[nodiscard]] Traits traits() const override { return {.writes_in_flight = 2}; }

    void probe(Callback<void> done) override {
        site_->ports(mailbox_.once([this, done = std::move(done)](Result<std::vector<Port>> ports) {
            done(ports ? check_input_port(ports.value(), port_) : ports.error());
        }),
                     probes_.get_token());
    }

    [[nodiscard]] std::unique_ptr<stream::Writer> writer(const stream::Lane& lane) override {
        core::LaneOptions options;
        if (lane.strict) options.affinity = lane.name;
        return std::make_unique<PortWriter>(site_->lane(port_, std::move(options)), resources_);
    }

private:
    std::shared_ptr<core::Site> site_;
    std::string port_;
    stream::Resources resources_;
    std::stop_source probes_;
    stream::Mailbox mailbox_;
};

}  // namespace

std::unique_ptr<stream::Sink> sink(std::shared_ptr<core::Site> site, std::string port, stream::Resources resources) {
    return std::make_unique<PortSink>(std::move(site), std::move(port), std::move(resources));
}

}  // namespace s2s::nifi
