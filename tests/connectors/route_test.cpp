// Whole routes between fake servers, on a simulated clock.

#include <s2s/core/pieces.hpp>
#include <s2s/nifi/ports.hpp>
#include <s2s/stream/route.hpp>

#include "fake_nifi.hpp"
#include "rig.hpp"
#include "simulation.hpp"

namespace s2s::test {
namespace {

using namespace std::chrono_literals;
using Step = FakeNiFi::Step;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

/// Delivers what the test hands it, on a strict lane, as Kafka's source does.
class HandFedSource final : public stream::Source {
public:
    explicit HandFedSource(core::Account memory) : memory_{std::move(memory)} {}

    void start(Reader& reader) override {
        reader_ = &reader;
        reader.report(std::nullopt);
    }
    void stop(stream::Task) override { recall_.request_stop(); }
    [[nodiscard]] std::string name_of(const FlowFileView& record) const override { return std::string{record.content}; }

    void feed(const Contents& contents) {
        stream::Ack ack{contents.size(), recall_.get_token(), [all = undelivered](stream::Settlement settlement) {
                            all->push_back(std::move(settlement.undelivered));
                        }};
        reader_->deliver({stream::share(batch_of(contents), memory_), std::move(ack), {"lane", true}});
    }

    std::shared_ptr<std::vector<stream::Indices>> undelivered = std::make_shared<std::vector<stream::Indices>>();

private:
    core::Account memory_;
    Reader* reader_ = nullptr;
    std::stop_source recall_;
};

struct World {
    explicit World(std::uint64_t seed = 1) : simulation{seed} {}

    void start(std::unique_ptr<stream::Source> source, const std::string& port = "in") {
        route = stream::start_route(std::move(source), nifi::sink(to, port, resources), resources,
                                    [this](const auto& trouble) { log.push_back(line_for(trouble)); });
    }
    void start_from_port() { start(nifi::source(from, "out", {.count = 10}, resources)); }

    HandFedSource& start_hand_fed(const std::string& port = "in") {
        auto source = std::make_unique<HandFedSource>(resources.memory);
        auto& fed = *source;
        start(std::move(source), port);
        simulation.run_for(1s);
        return fed;
    }

    static std::string line_for(const std::optional<stream::Trouble>& trouble) {
        if (!trouble) return "running";
        return (trouble->held ? "held: " : "waiting: ") + std::string{trouble->error.what()};
    }

    void put(const Contents& contents) {
        for (const auto& content : contents) from->put(content);
    }
    [[nodiscard]] Contents received() const { return contents_of(to->received); }

    Simulation simulation;
    stream::Resources resources{simulation, core::Budget{4U << 20U}.open_account(4U << 20U), no_log};
    std::shared_ptr<FakeNiFi> from = std::make_shared<FakeNiFi>(simulation);
    std::shared_ptr<FakeNiFi> to = std::make_shared<FakeNiFi>(simulation);
    Contents log;
    std::unique_ptr<stream::Route> route;
};

/// Fails one step, or with none every step.
auto failing(ErrorCode code, std::optional<Step> only = {}) {
    return [=](Step step) {
        return step == only.value_or(step) ? std::optional{Error{code, std::string{to_string(code)}}} : std::nullopt;
    };
}

std::optional<Error> sound(Step) {
    return std::nullopt;
}

class Route : public testing::Test, public World {};

TEST_F(Route, KeepsTheOrderOfOneNode) {
    put(numbers(100));
    start_from_port();
    simulation.run_for(5s);
    EXPECT_EQ(received(), numbers(100));
    EXPECT_EQ(from->queued(), 0);
    EXPECT_THAT(log, ElementsAre("running"));
    EXPECT_THAT(to->affinities, ElementsAre(std::nullopt));
}

TEST_F(Route, PullsNothingUntilTheSinkIsReadyAndSaysSoOnce) {
    put(numbers(3));
    to->fault = failing(ErrorCode::unreachable);
    from->fault = [](Step) -> std::optional<Error> { throw std::logic_error{"pulled too early"}; };
    start_from_port();
    simulation.run_for(10min);

    from->fault = to->fault = sound;
    simulation.run_for(1min);
    EXPECT_EQ(received(), numbers(3));
    EXPECT_THAT(log, ElementsAre("waiting: unreachable", "running"));
}

TEST_F(Route, NamesThePortsThatExist) {
    start_hand_fed("out");
    EXPECT_THAT(log, ElementsAre(HasSubstr(R"(no input port "out". It offers "in", "idle".)")));
}

TEST_F(Route, WaitsForAStoppedPort) {
    start_hand_fed("2");
    EXPECT_THAT(log, ElementsAre(HasSubstr(R"("idle" is not running)")));
}

TEST_F(Route, GivesNiFiItsDataBackWhileTheSinkIsDown) {
    start_from_port();
    simulation.run_for(1s);
    to->fault = failing(ErrorCode::unreachable);
    put(numbers(30));
    simulation.run_for(15s);
    for (int second = 0; second < 100; ++second) {
        ASSERT_EQ(from->held, 0);
        simulation.run_for(1s);
    }

    to->fault = sound;
    simulation.run_for(1min);
    EXPECT_EQ(received(), numbers(30));
    EXPECT_THAT(log, ElementsAre("running", "waiting: unreachable", HasSubstr("NiFi has it back"), "running"));
}

TEST_F(Route, DoesNotRepeatAWriteThatSucceedsAfterTheRollback) {
    to->latency = [] { return 12s; };
    put(numbers(3));
    start_from_port();
    simulation.run_for(2min);
    EXPECT_EQ(received(), numbers(3));
    EXPECT_EQ(from->queued(), 0);
}

TEST_F(Route, HoldsAtABadRecordAndLetsNiFiForgetThoseBeforeIt) {
    put(numbers(6));
    from->put("bad", {{" ", "blank name"}});
    put(numbers(20, 6));
    start_from_port();
    simulation.run_for(10min);
    EXPECT_EQ(received(), numbers(6));
    EXPECT_EQ(from->queued(), 21);
    EXPECT_THAT(log, ElementsAre(StartsWith("held: record id-6: an attribute has a blank name")));

    while (from->waiting.erase(6) == 0) simulation.run_for(1ms);
    simulation.run_for(1min);
    EXPECT_EQ(received(), numbers(26));
    EXPECT_EQ(log.back(), "running");
}

TEST_F(Route, StreamsALargeFlowFileWithinTheBudget) {
    const Contents contents{"small", std::string(20 * core::piece_size + 5, 'x'), "last"};
    put(contents);
    std::size_t most_held = 0;
    to->latency = [&] {
        most_held = std::max(most_held, resources.memory.used());
        return 100ms;
    };
    start_from_port();
    simulation.run_for(1min);
    EXPECT_TRUE(received() == contents);
    EXPECT_LT(most_held, resources.memory.limit() + 2 * core::piece_size);
}

TEST_F(Route, BeginsALargeFlowFileAgainAfterAFailure) {
    const Contents contents{std::string(3 * core::piece_size, 'x')};
    put(contents);
    from->fault = [reads = 0](Step step) mutable {
        return step == Step::read && ++reads == 2 ? failing(ErrorCode::timeout)(step) : std::nullopt;
    };
    start_from_port();
    simulation.run_for(1min);
    EXPECT_TRUE(received() == contents);
}

TEST_F(Route, AStopLetsWhatIsUnderWayEnd) {
    to->latency = [] { return 100ms; };
    put(numbers(1000));
    start_from_port();
    simulation.run_for(1s);
    bool drained = false;
    route->stop([&] { drained = true; });
    simulation.run_for(5s);
    EXPECT_TRUE(drained);
    EXPECT_GT(from->queued(), 0);
    EXPECT_EQ(received(), numbers(1000 - from->queued()));
}

TEST_F(Route, AStrictLaneKeepsToOneNodeAndResumesAtTheFirstFailure) {
    auto& source = start_hand_fed();
    to->fault = failing(ErrorCode::destination_full, Step::before_storing);
    for (std::size_t first = 0; first < 12; first += 3) source.feed(numbers(3, first));
    simulation.run_for(10min);
    EXPECT_THAT(*source.undelivered, IsEmpty());

    to->fault = sound;
    simulation.run_for(1min);
    EXPECT_EQ(received(), numbers(12));
    EXPECT_THAT(to->affinities, ElementsAre("lane"));
    EXPECT_THAT(log, ElementsAre("running", "waiting: destination_full", "running"));
}

TEST_F(Route, HalvesABatchToFindTheRecordThatTheServerWillNotName) {
    auto& source = start_hand_fed();
    to->chokes_on = [](const FlowFile& flow_file) { return flow_file.content == "37"; };
    source.feed(numbers(100));
    source.feed(numbers(100, 100));
    simulation.run_for(10min);
    EXPECT_EQ(received(), numbers(37));
    EXPECT_THAT(log, ElementsAre("running", "held: record 37: NiFi chokes."));

    route->stop({});
    simulation.run_for(1min);
    ASSERT_EQ(source.undelivered->size(), 2);
    EXPECT_EQ(source.undelivered->front().front(), 37);
}

/// Both servers fail at random steps and the route is killed now and then. Then the faults stop.
void survive_faults(std::uint64_t seed) {
    World world{seed};
    auto& simulation = world.simulation;
    std::size_t excuses = 0;
    const auto at_random = [&](Step step) -> std::optional<Error> {
        if (simulation.random() % 10 != 0) return std::nullopt;
        ++excuses;
        const bool late = step == Step::after_storing || step == Step::after_removal;
        return Error{ErrorCode::connection_lost, "cut", late ? Outcome::unknown : Outcome::not_committed};
    };
    const bool faulty = seed % 4 != 0;
    for (const auto& nifi : {world.from, world.to}) {
        if (faulty) nifi->fault = at_random;
        nifi->latency = [&] { return stream::Duration{simulation.random() % 200}; };
    }
    world.from->nodes = 1 + seed % 3;
    constexpr std::size_t count = 200;
    world.put(numbers(count));
    for (int life = 0; life < (faulty ? 5 : 0); ++life) {
        world.start_from_port();
        simulation.run_for(stream::Duration{simulation.random() % 4000});
        world.route.reset();
        ++excuses;
        const auto so_far = world.received();
        ASSERT_GE(std::set(so_far.begin(), so_far.end()).size(), count - world.from->queued()) << "acknowledged early";
    }
    world.from->fault = world.to->fault = sound;
    world.start_from_port();
    simulation.run_for(2min);

    const auto received = world.received();
    EXPECT_EQ(std::set(received.begin(), received.end()).size(), count);
    EXPECT_LE(received.size(), count + excuses * 10) << "repeats that no fault explains";
    EXPECT_EQ(world.from->queued(), 0);
    EXPECT_EQ(world.resources.memory.used(), 0);
    EXPECT_EQ(world.log.back(), "running");
}

TEST(RouteSimulation, LosesNothingAndDrainsOnceTheFaultsStop) {
    for (std::uint64_t seed = 0; seed < 60 && !HasFailure(); ++seed) {
        SCOPED_TRACE("seed " + std::to_string(seed));
        survive_faults(seed);
    }
}

}  // namespace
}  // namespace s2s::test
