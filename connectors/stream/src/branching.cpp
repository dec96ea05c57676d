#include <s2s/stream/stage.hpp>

namespace s2s::stream {
namespace {

class BranchingSink final : public Sink {
public:
    explicit BranchingSink(std::vector<std::unique_ptr<Sink>> sinks) : sinks_{std::move(sinks)} {}

    [[nodiscard]] Traits traits() const override {
        auto traits = sinks_.front()->traits();
        for (const auto& sink : sinks_) {
            traits.writes_in_flight = std::min(traits.writes_in_flight, sink->traits().writes_in_flight);
        }
        return traits;
    }

    void probe(Callback<void> done) override { probe_from(0, std::move(done)); }

    [[nodiscard]] std::unique_ptr<Writer> writer(const Lane& lane) override {
        return sinks_.at(lane.branch)->writer(lane);
    }

private:
    void probe_from(std::size_t index, Callback<void> done) {
        sinks_[index]->probe([this, index, done = std::move(done)](Result<void> probed) mutable {
            if (!probed || index + 1 == sinks_.size()) return done(std::move(probed));
            probe_from(index + 1, std::move(done));
        });
    }

    std::vector<std::unique_ptr<Sink>> sinks_;
};

}  // namespace

std::unique_ptr<Sink> branching(std::vector<std::unique_ptr<Sink>> sinks) {
    if (sinks.size() == 1) return std::move(sinks.front());
    return std::make_unique<BranchingSink>(std::move(sinks));
}

}  // namespace s2s::stream
