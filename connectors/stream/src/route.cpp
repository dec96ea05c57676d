#include <s2s/stream/route.hpp>

#include "health.hpp"
#include "outbox.hpp"

#include <map>

namespace s2s::stream {
namespace {

class RunningRoute final : public Route, Source::Reader {
public:
    RunningRoute(std::unique_ptr<Source> source, std::unique_ptr<Sink> sink, Resources resources,
                 TroubleListener listener)
        : resources_{std::move(resources)},
          health_{resources_.runtime, std::move(listener)},
          source_{std::move(source)},
          sink_{std::move(sink)},
          backoff_{resources_.runtime},
          next_step_{resources_.runtime} {
        wait_for_sink();
    }

    void stop(Task drained) override {
        if (std::exchange(phase_, Phase::stopping) == Phase::reading) {
            source_->stop(std::move(drained));
        } else {
            next_step_.start(Duration::zero(), std::move(drained));
        }
    }

private:
    enum class Phase { waiting_for_sink, reading, stopping };

    void wait_for_sink() {
        sink_->probe([this](const Result<void>& probed) {
            if (phase_ == Phase::stopping) return;
            if (probed) {
                phase_ = Phase::reading;
                source_->start(*this);
            } else {
                report(Trouble{probed.error()});
                next_step_.start(backoff_.next(), [this] { wait_for_sink(); });
            }
        });
    }

    void deliver(Delivery delivery) override {
        auto& outbox = outboxes_[delivery.lane];
        if (!outbox) outbox = std::make_unique<Outbox>(delivery.lane, *source_, *sink_, resources_, health_);
        outbox->add(std::move(delivery));
    }

    void report(std::optional<Trouble> trouble) override { health_.report(this, trouble); }
    [[nodiscard]] std::size_t max_whole_size() const override { return sink_->traits().max_whole_size; }

    Resources resources_;
    Health health_;
    std::unique_ptr<Source> source_;
    std::unique_ptr<Sink> sink_;
    std::map<Lane, std::unique_ptr<Outbox>> outboxes_;
    Phase phase_ = Phase::waiting_for_sink;
    Backoff backoff_;
    Timer next_step_;
};

}  // namespace

std::unique_ptr<Route> start_route(std::unique_ptr<Source> source, std::unique_ptr<Sink> sink, Resources resources,
                                   TroubleListener listener) {
    return std::make_unique<RunningRoute>(std::move(source), std::move(sink), std::move(resources),
                                          std::move(listener));
}

}  // namespace s2s::stream
