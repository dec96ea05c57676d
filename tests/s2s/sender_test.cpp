#include "fake/nifi.hpp"
#include "support.hpp"

#include <future>

namespace s2s {
namespace {

using namespace std::chrono_literals;

class SenderOver : public testing::TestWithParam<Transport> {
protected:
    Sender sender(const SenderOptions& sender_options = {}) {
        auto options = nifi.options(GetParam());
        options.batch.count = 10;
        return Client{options}.sender("in", sender_options);
    }

    fake::NiFi nifi;
};

INSTANTIATE_TEST_SUITE_P(Each, SenderOver, both_transports, testing::PrintToStringParamName{});

void submit(Sender& sender, const std::vector<FlowFile>& flow_files) {
    for (const auto& flow_file : flow_files) sender.submit(flow_file);
}

TEST_P(SenderOver, KeepsOrderAcrossTransactions) {
    auto sending = sender();
    submit(sending, numbered(1000));
    sending.flush();
    EXPECT_EQ(sending.committed(), 1000);
    EXPECT_EQ(nifi.queued(), numbered(1000));
    EXPECT_GE(nifi.state()->commits, 100);
    EXPECT_LE(nifi.connections(), 6);
}

TEST_P(SenderOver, SendsWithoutAFlush) {
    auto sending = sender();
    submit(sending, numbered(4));
    EXPECT_TRUE(eventually([&] { return sending.committed() == 4; }));
}

TEST_P(SenderOver, WaitsOutAFullQueueAndRepeatsNothing) {
    nifi.state()->back_pressure = 25;
    auto sending = sender();
    auto done = std::async([&] {
        submit(sending, numbered(100));
        sending.flush();
    });
    EXPECT_EQ(done.wait_for(700ms), std::future_status::timeout);
    EXPECT_LT(nifi.queued().size(), 35);
    nifi.state()->back_pressure = 1000;
    done.get();
    EXPECT_EQ(nifi.queued(), numbered(100));
}

TEST_P(SenderOver, KeepsWhatItCouldNotSendInTime) {
    nifi.state()->stopped = true;
    auto sending = sender({.retry_for = 100ms});
    sending.submit(numbered(1).front());
    EXPECT_EQ(error_of([&] { sending.flush(); }).code(), ErrorCode::port_stopped);
    nifi.state()->stopped = false;
    submit(sending, numbered(30, 1));
    sending.flush();
    EXPECT_EQ(nifi.queued(), numbered(31));
}

TEST_P(SenderOver, LeavesAnUnknownOutcomeToTheCaller) {
    nifi.state()->close_after_commit = true;
    auto sending = sender();
    sending.submit(numbered(1).front());
    EXPECT_EQ(error_of([&] { sending.flush(); }).outcome(), Outcome::unknown);
    EXPECT_EQ(sending.committed(), 0);
    EXPECT_EQ(nifi.queued().size(), 1);
    sending.flush();
    EXPECT_EQ(nifi.queued().size(), 2);
}

TEST_P(SenderOver, CancelEndsABlockedCall) {
    nifi.state()->stopped = true;
    auto sending = sender({.retry_for = 1h});
    auto blocked = std::async([&] { submit(sending, numbered(1000)); });
    EXPECT_EQ(blocked.wait_for(100ms), std::future_status::timeout);
    sending.cancel();
    EXPECT_EQ(error_of([&] { blocked.get(); }).code(), ErrorCode::cancelled);
}

TEST_P(SenderOver, TakesFromManyThreads) {
    auto sending = sender({.parallel = 3});
    std::vector<std::jthread> threads;
    for (std::size_t first = 0; first < 400; first += 100)
        threads.emplace_back([&, first] { submit(sending, numbered(100, first)); });
    threads.clear();
    sending.flush();
    EXPECT_THAT(nifi.queued(), testing::UnorderedElementsAreArray(numbered(400)));
}

}  // namespace
}  // namespace s2s
