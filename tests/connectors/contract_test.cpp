// What connector.hpp promises, for every source and every sink.

#include <s2s/kafka/cluster.hpp>
#include <s2s/nifi/ports.hpp>

#include "fake_nifi.hpp"
#include "mock_kafka.hpp"
#include "rig.hpp"

namespace s2s::test {
namespace {

using stream::AckOutcome;
using stream::Verdict;
using testing::ElementsAre;
using testing::Field;
using testing::IsEmpty;

constexpr BatchLimits batch_limits{.count = 4};

class NiFiEnd {
public:
    explicit NiFiEnd(Rig& rig) : rig_{rig}, nifi_{std::make_shared<FakeNiFi>(*rig.runtime)} {}

    auto source() { return nifi::source(nifi_, "out", batch_limits, rig_.resources); }
    auto sink() { return nifi::sink(nifi_, "in", rig_.resources); }

    void put(const Contents& contents) {
        rig_.run([&] {
            for (const auto& content : contents) nifi_->put(content);
        });
    }
    std::size_t unacknowledged() {
        return rig_.run([&] { return nifi_->queued(); });
    }
    Contents stored() {
        return rig_.run([&] { return contents_of(nifi_->received); });
    }
    void set_down(bool down) {
        auto error = down ? std::optional{Error{ErrorCode::unreachable, "down"}} : std::nullopt;
        rig_.run([&] { nifi_->fault = [error](FakeNiFi::Step) { return error; }; });
    }
    void fail_next_write() {
        rig_.run([&] {
            nifi_->fault = [error = std::optional{Error{ErrorCode::timeout, "late"}}](FakeNiFi::Step) mutable {
                return std::exchange(error, std::nullopt);
            };
        });
    }
    static FlowFile undeliverable() { return {.attributes = {{" ", "blank name"}}}; }

private:
    Rig& rig_;
    std::shared_ptr<FakeNiFi> nifi_;
};

class KafkaEnd {
public:
    explicit KafkaEnd(Rig& rig) : rig_{rig} {}

    auto source() {
        const kafka::SourceOptions options{.topics = {MockKafka::topic}, .group = MockKafka::group};
        return cluster_.source(options, batch_limits, Rig::memory_limit, rig_.resources);
    }
    auto sink() { return cluster_.sink({.topic = stream::Template{MockKafka::topic}}, rig_.resources); }

    void put(const Contents& contents) { kafka_.put(contents); }
    std::size_t unacknowledged() { return static_cast<std::size_t>(kafka_.end_offset() - kafka_.committed()); }
    Contents stored() { return kafka_.values(); }
    void set_down(bool down) { (down ? rd_kafka_mock_broker_set_down : rd_kafka_mock_broker_set_up)(kafka_.mock(), 1); }
    void fail_next_write() { kafka_.fail_next(MockKafka::produce_request, RD_KAFKA_RESP_ERR_UNKNOWN); }
    static FlowFile undeliverable() { return {.content = std::string(1'000'001, 'x')}; }

private:
    Rig& rig_;
    MockKafka kafka_;
    kafka::Cluster cluster_{kafka_.options(), no_log};
};

template <class End>
class Contract : public testing::Test, public Rig {
protected:
    void TearDown() override { disconnect(); }

    void start_source() {
        run([&] {
            source = end.source();
            source->start(collector);
        });
    }
    void make_sink() {
        run([&] { sink = end.sink(); });
    }
    void settle_all() {
        run([&] { collector.settle_all(); });
    }
    bool server_keeps(std::size_t count) {
        return soon([&] { return end.unacknowledged() == count; });
    }

    End end{*this};
};

using Ends = testing::Types<NiFiEnd, KafkaEnd>;

template <class End>
using SourceContract = Contract<End>;
TYPED_TEST_SUITE(SourceContract, Ends, );

TYPED_TEST(SourceContract, DeliversInOrderAndAcknowledgesOnlyWhatIsSettled) {
    this->end.put(numbers(8));
    this->start_source();
    ASSERT_TRUE(this->collects(8));
    EXPECT_EQ(this->run([&] { return this->collector.contents; }), numbers(8));
    EXPECT_EQ(this->end.unacknowledged(), 8);

    std::size_t settled = 0;
    const auto outcome = this->template await<AckOutcome>([&](auto watcher) {
        auto& first = this->collector.deliveries.front();
        settled = first.records->size();
        first.ack.settle(watcher);
    });
    EXPECT_EQ(outcome, AckOutcome::proved);
    EXPECT_EQ(this->end.unacknowledged(), 8 - settled);
}

TYPED_TEST(SourceContract, WhatIsGivenBackComesAgainAndTheRestDoesNot) {
    this->end.put(numbers(3));
    this->start_source();
    ASSERT_TRUE(this->collects(3));
    const auto count = this->run([&] {
        auto last = std::move(this->collector.deliveries.back());
        this->collector.deliveries.pop_back();
        this->collector.settle_all();
        last.ack.give_back({last.records->size() - 1});
        return std::exchange(this->collector.contents, {}).size();
    });
    ASSERT_EQ(count, 3);
    ASSERT_TRUE(this->collects(1));
    EXPECT_GT(this->end.unacknowledged(), 0);
    this->settle_all();
    EXPECT_TRUE(this->server_keeps(0));
    EXPECT_THAT(this->run([&] { return this->collector.contents; }), ElementsAre("2"));
}

TYPED_TEST(SourceContract, StopsReadingWhenTheBudgetIsSpent) {
    constexpr std::size_t count = 30;
    constexpr std::size_t size = 100'000;
    this->end.put(Contents(count, std::string(size, 'x')));
    auto hog = this->resources.memory.reserve(Rig::memory_limit);
    this->start_source();
    // Long enough for the mock to let a group form.
    std::this_thread::sleep_for(std::chrono::seconds{std::is_same_v<TypeParam, KafkaEnd> ? 5 : 1});
    EXPECT_THAT(this->run([&] { return this->collector.contents; }), IsEmpty());

    hog = {};
    std::size_t most_held = 0;
    EXPECT_TRUE(this->eventually([&] {
        most_held = std::max(most_held, this->resources.memory.used());
        this->collector.settle_all();
        return this->collector.contents.size() == count;
    }));
    EXPECT_LT(most_held, 3 * Rig::memory_limit);
}

TYPED_TEST(SourceContract, IsDrainedOnlyOnceTheServerKnows) {
    this->end.put(numbers(3));
    this->start_source();
    ASSERT_TRUE(this->collects(3));
    bool drained = false;
    this->run([&] { this->source->stop([&] { drained = true; }); });
    this->end.put({"too late"});
    EXPECT_FALSE(this->run([&] { return drained; }));

    this->settle_all();
    ASSERT_TRUE(this->eventually([&] { return drained; }));
    EXPECT_EQ(this->end.unacknowledged(), 1);
    EXPECT_EQ(this->run([&] { return this->collector.contents; }), numbers(3));
}

TYPED_TEST(SourceContract, DestroyingItAcknowledgesNothing) {
    this->end.put(numbers(3));
    this->start_source();
    ASSERT_TRUE(this->collects(3));
    this->disconnect();
    EXPECT_EQ(this->end.unacknowledged(), 3);
    EXPECT_TRUE(this->soon([&] { return this->resources.memory.used() == 0; }));
}

TYPED_TEST(SourceContract, OutlastsAServerThatIsDownAtFirst) {
    this->end.put(numbers(3));
    this->end.set_down(true);
    this->start_source();
    ASSERT_TRUE(this->eventually([&] { return this->collector.trouble.has_value(); }));
    EXPECT_EQ(this->run([&] { return this->collector.trouble->error.code(); }), ErrorCode::unreachable);

    this->end.set_down(false);
    ASSERT_TRUE(this->collects(3));
    this->settle_all();
    EXPECT_TRUE(this->eventually([&] { return !this->collector.trouble; }));
}

template <class End>
using SinkContract = Contract<End>;
TYPED_TEST_SUITE(SinkContract, Ends, );

TYPED_TEST(SinkContract, AnswersOnceTheRecordsAreStoredAndThenHoldsNoMemory) {
    this->make_sink();
    EXPECT_THAT(this->write(batch_of(numbers(3))), IsEmpty());
    EXPECT_THAT(this->write(batch_of(numbers(3, 3))), IsEmpty());
    EXPECT_EQ(this->end.stored(), numbers(6));
    EXPECT_TRUE(this->soon([&] { return this->resources.memory.used() == 0; }));
}

TYPED_TEST(SinkContract, RejectsOneRecordAndSendsNothingPastIt) {
    this->make_sink();
    const auto answer = this->write({{.content = "before"}, TypeParam::undeliverable(), {.content = "after"}});
    EXPECT_THAT(answer, ElementsAre(Field(&stream::Failure::verdict, Verdict::rejected),
                                    Field(&stream::Failure::verdict, Verdict::retry)));
    EXPECT_EQ(answer.at(0).index, 1);
    EXPECT_THAT(this->end.stored(), ElementsAre("before"));
}

TYPED_TEST(SinkContract, SendsNothingAfterAFailureUntilItIsResumed) {
    this->make_sink();
    this->end.fail_next_write();
    EXPECT_THAT(this->write(batch_of({"failed"})), ElementsAre(Field(&stream::Failure::verdict, Verdict::retry)));
    EXPECT_EQ(this->write(batch_of({"unsent"})).size(), 1);

    this->run([&] { this->writer->resume(); });
    EXPECT_THAT(this->write(batch_of({"sent"})), IsEmpty());
    EXPECT_THAT(this->end.stored(), ElementsAre("sent"));
}

TYPED_TEST(SinkContract, ProbeFollowsTheServer) {
    this->end.set_down(true);
    this->make_sink();
    const auto probed = this->probe();
    ASSERT_FALSE(probed);
    EXPECT_EQ(probed.error().code(), ErrorCode::unreachable);

    this->end.set_down(false);
    EXPECT_TRUE(this->soon([&] { return static_cast<bool>(this->probe()); }));
}

}  // namespace
}  // namespace s2s::test
