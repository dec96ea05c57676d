#include <s2s/nifi/listen.hpp>

#include <s2s/core/pieces.hpp>
#include <s2s/core/text.hpp>
#include <s2s/stream/mailbox.hpp>

#include "screen.hpp"

namespace s2s::nifi {
namespace {

using stream::Answer;

class ListenSink final : public stream::Sink {
public:
    ListenSink(core::Host& host, const ServerPort& port, stream::Resources resources)
        : name_{port.name},
          outlet_{host.outlet(port)},
          resources_{std::move(resources)},
          mailbox_{resources_.runtime} {}

    /// The next batch is on offer by the time that a client has committed one.
    [[nodiscard]] Traits traits() const override { return {.writes_in_flight = 2, .max_whole_size = SIZE_MAX}; }

    /// A route probes again only when its writes have gone unanswered for long.
    void probe(Callback<void> done) override {
        mailbox_.address().post([this, done = std::move(done)] {
            if (on_offer_ == 0) return done({});
            done(Error{ErrorCode::destination_full, "No client takes what the output port " + core::in_quotes(name_) +
                                                        " offers. Start one, or look in its log for why it cannot."});
        });
    }

    [[nodiscard]] std::unique_ptr<stream::Writer> writer(const stream::Lane& /*lane*/) override {
        return std::make_unique<Offerer>(*this, std::to_string(writers_++));
    }

private:
    class Offerer final : public stream::Writer {
    public:
        Offerer(ListenSink& sink, std::string lane)
            : sink_{sink}, lane_{std::move(lane)}, mailbox_{sink.resources_.runtime} {}
        Offerer(const Offerer&) = delete;
        Offerer& operator=(const Offerer&) = delete;
        ~Offerer() override { sink_.outlet_->withdraw(lane_); }

        void write(stream::Records records, Function<void(Answer)> done) override {
            auto rest = refusals(*records);
            stopped_ = !rest.empty();
            const auto count = records->size() - rest.size();
            ++sink_.on_offer_;
            auto answer =
                mailbox_.once([this, count, rest = std::move(rest), done = std::move(done)](std::size_t taken) {
                    --sink_.on_offer_;
                    Answer all;
                    stream::leave_unsent(all, taken, count);
                    all.insert(all.end(), rest.begin(), rest.end());
                    done(std::move(all));
                });
            if (count == 0) return answer(count);
            const auto offered = stream::select(records, stream::first_indices(count), sink_.resources_.memory);
            sink_.outlet_->offer(lane_, offered, std::move(answer));
        }

        void resume() override { stopped_ = false; }

        void cancel() override {
            stopped_ = true;
            sink_.outlet_->withdraw(lane_);
        }

    private:
        [[nodiscard]] Answer refusals(const Batch& records) const {
            Answer answer;
            if (stopped_) {
                stream::leave_unsent(answer, 0, records.size());
            } else if (core::piece_of(records)) {
                const Error error{ErrorCode::too_large,
                                  "it comes in pieces, and a listen port holds each FlowFile whole. Send it to a "
                                  "NiFi's port instead."};
                answer.push_back({0, stream::Verdict::rejected, error});
            } else {
                answer = screen(records);
            }
            return answer;
        }

        ListenSink& sink_;
        std::string lane_;
        bool stopped_ = false;
        stream::Mailbox mailbox_;
    };

    std::string name_;
    std::unique_ptr<core::Outlet> outlet_;
    stream::Resources resources_;
    std::size_t writers_ = 0;
    std::size_t on_offer_ = 0;
    stream::Mailbox mailbox_;
};

}  // namespace

std::unique_ptr<stream::Sink> listen_sink(core::Host& host, const ServerPort& port, stream::Resources resources) {
    return std::make_unique<ListenSink>(host, port, std::move(resources));
}

}  // namespace s2s::nifi
