#include "fake/nifi.hpp"
#include "support.hpp"

#include <future>

namespace s2s {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

class ClientOver : public testing::TestWithParam<Transport> {
protected:
    fake::NiFi nifi;
    ClientOptions options = nifi.options(GetParam());
};

INSTANTIATE_TEST_SUITE_P(Each, ClientOver, both_transports, testing::PrintToStringParamName{});

TEST_P(ClientOver, SendsAndReceivesOnFewConnections) {
    const Client client{options};
    for (std::size_t round = 0; round < 20; ++round) {
        EXPECT_EQ(client.send("in", numbered(3, round)).transport, GetParam());
        auto batch = client.receive("2222");
        batch.commit();
        ASSERT_EQ(owned(batch.flow_files()), numbered(3, round));
    }
    EXPECT_TRUE(client.receive("out").empty());
    EXPECT_LE(nifi.connections(), 6);
}

TEST_P(ClientOver, GivesBackWhatIsNotCommitted) {
    nifi.enqueue(numbered(3));
    EXPECT_EQ(Client{options}.receive("out").size(), 3);
    EXPECT_TRUE(eventually([&] { return nifi.queued() == numbered(3); }));
}

TEST_P(ClientOver, DrainsAPortBatchByBatch) {
    nifi.enqueue(numbered(25));
    options.batch.count = 4;
    std::vector<FlowFile> received;
    for (auto batch = Client{options}.receive("out"); !batch.empty(); batch = batch.commit_and_receive()) {
        EXPECT_LE(batch.size(), 4);
        for (const auto flow_file : batch) received.push_back(flow_file.to_owned());
    }
    EXPECT_EQ(received, numbered(25));
    nifi.restart();
    EXPECT_TRUE(nifi.queued().empty());
}

TEST_P(ClientOver, StreamsContentOfEverySize) {
    constexpr std::size_t mega = 1U << 20U;
    std::vector<FlowFile> flow_files;
    for (const auto size : {std::size_t{0}, 3 * mega + 5, std::size_t{7}, mega, 2 * mega, mega + 1, std::size_t{0}}) {
        flow_files.push_back({{{"size", std::to_string(size)}}, noise(size)});
    }
    const Client client{options};
    auto push = client.begin_send("in");
    for (const auto& flow_file : flow_files) {
        push.begin(flow_file.attributes, flow_file.content.size());
        for (std::size_t at = 0; at < flow_file.content.size(); at += 70'001)
            push.write(flow_file.content.substr(at, 70'001));
    }
    push.commit();
    ASSERT_EQ(nifi.queued(), flow_files);

    std::vector<FlowFile> received;
    auto pull = client.begin_receive("out");
    while (const auto header = pull.next()) {
        std::string content;
        for (auto run = pull.read(); !run.empty(); run = pull.read()) content += run;
        EXPECT_EQ(header->content_size, content.size());
        received.push_back({header->attributes.to_owned(), content});
    }
    pull.commit();
    EXPECT_EQ(received, flow_files);
    EXPECT_EQ(nifi.state()->commits, 2);
}

TEST_P(ClientOver, CommitsNoStreamThatIsUnfinished) {
    const Client client{options};
    auto push = client.begin_send("in");
    push.begin({}, 5'000'000);
    push.write(noise(3'000'000));
    EXPECT_EQ(error_of([&] { push.commit(); }).code(), ErrorCode::misuse);
    push.cancel();

    nifi.enqueue(numbered(2));
    auto pull = client.begin_receive("out");
    EXPECT_TRUE(pull.next());
    EXPECT_EQ(error_of([&] { pull.commit(); }).code(), ErrorCode::misuse);
    EXPECT_EQ(nifi.state()->commits, 0);
}

TEST_P(ClientOver, RefusesAWholeBatchThatIsOverTheLimit) {
    nifi.enqueue({{.content = noise(5000)}});
    options.limits.receive_size = 4000;
    EXPECT_EQ(error_of([&] { return Client{options}.receive("out"); }).code(), ErrorCode::too_large);
    EXPECT_TRUE(eventually([&] { return nifi.queued().size() == 1; }));
}

TEST_P(ClientOver, NamesTheFlowFileThatNiFiWouldRefuse) {
    const auto error = error_of([&] { Client{options}.send("in", {{.content = "a"}, {.attributes = {{" ", "x"}}}}); });
    EXPECT_EQ(error.code(), ErrorCode::bad_record);
    EXPECT_THAT(error.what(), HasSubstr("FlowFile 2"));
    EXPECT_EQ(nifi.connections(), 0);
}

TEST_P(ClientOver, TellsWhyAPortTakesNothing) {
    const Client client{options};
    const auto send = [&] { return client.send("in", numbered(2)); };
    EXPECT_THAT(error_of([&] { client.send("inn", numbered(1)); }).what(), HasSubstr(R"(It offers "in")"));
    EXPECT_THAT(error_of([&] { client.send("out", numbered(1)); }).what(), HasSubstr("faces the other way"));

    EXPECT_FALSE(send().destination_full);
    nifi.state()->stopped = true;
    EXPECT_EQ(error_of(send).code(), ErrorCode::port_stopped);

    nifi.state()->stopped = false;
    nifi.state()->back_pressure = 4;
    EXPECT_TRUE(send().destination_full);
    EXPECT_EQ(error_of(send).code(), ErrorCode::destination_full);
    EXPECT_EQ(nifi.queued().size(), 4);
}

TEST_P(ClientOver, NoticesAQueueThatOthersFilled) {
    const Client client{options};
    client.send("in", numbered(1));
    nifi.state()->back_pressure = 1;
    EXPECT_EQ(error_of([&] { client.send("in", numbered(1)); }).code(), ErrorCode::destination_full);
}

TEST_P(ClientOver, FollowsARestartAndAPortThatWasMadeAgain) {
    const Client client{options};
    for (std::size_t round = 0; round < 3; ++round) client.send("in", numbered(1, round));
    nifi.restart();
    client.send("in", numbered(1, 3));
    nifi.state()->input_id = "3333";
    client.send("in", numbered(1, 4));
    EXPECT_EQ(nifi.queued(), numbered(5));
}

TEST_P(ClientOver, WaitsForDataUntilStopped) {
    const Client client{options};
    auto arriving = std::async([&] { return client.receive("out", {.wait = 1h}).size(); });
    EXPECT_EQ(arriving.wait_for(50ms), std::future_status::timeout);
    nifi.enqueue(numbered(1));
    EXPECT_EQ(arriving.get(), 1);

    const fake::NiFi empty;
    std::stop_source stop;
    auto waiting =
        std::async([&] { return Client{empty.options(GetParam())}.receive("out", {.wait = 1h}, stop.get_token()); });
    stop.request_stop();
    EXPECT_EQ(error_of([&] { waiting.get(); }).code(), ErrorCode::cancelled);
}

TEST_P(ClientOver, FinishesAnAsynchronousSendWithoutItsClient) {
    const Context context;
    std::promise<ErrorCode> blocking_inside;
    Client{context, options}.async_send("in", numbered(2), [&](const Result<SendResult>&) {
        blocking_inside.set_value(error_of([&] { return Client{context, options}.ports(); }).code());
    });
    EXPECT_EQ(blocking_inside.get_future().get(), ErrorCode::misuse);
    EXPECT_EQ(nifi.queued(), numbered(2));
}

TEST(Client, HoldsNoMoreRawPullsThanAllowed) {
    const fake::NiFi nifi;
    nifi.enqueue(numbered(3));
    auto options = nifi.options(Transport::raw);
    options.batch.count = 1;
    options.max_raw_pulls = 2;
    const Client client{options};
    auto first = client.receive("out");
    const auto second = client.receive("out");
    auto third = std::async([&] { return client.receive("out"); });
    EXPECT_EQ(third.wait_for(200ms), std::future_status::timeout);
    EXPECT_EQ(nifi.state()->raw_pulls_open, 2);
    first.commit();
    EXPECT_EQ(third.get().size(), 1);
}

TEST(Client, TakesRawOnlyWhereItWorksAndSuits) {
    const fake::NiFi nifi;
    const auto options = nifi.options(Transport::automatic);
    EXPECT_EQ(Client{options}.send("in", numbered(1)).transport, Transport::raw);
    const auto held = Client{options}.receive("out", {.long_hold = true});
    EXPECT_EQ(held.size(), 1);
    EXPECT_EQ(nifi.state()->raw_pulls_open, 0);

    const fake::Listener hangs_up{[](fake::Stream&) {}};
    nifi.state()->advertised_raw_port = hangs_up.port();
    EXPECT_EQ(Client{options}.send("in", numbered(1)).transport, Transport::http);
    EXPECT_EQ(error_of([&] { return Client{nifi.options(Transport::raw)}.peers(); }).code(),
              ErrorCode::connection_lost);
}

TEST(Client, AcceptsRawVersionFiveButNoOlder) {
    const fake::NiFi nifi;
    const auto send = [&] { return Client{nifi.options(Transport::raw)}.send("in", numbered(1)); };
    nifi.state()->raw_version = 5;
    EXPECT_EQ(send().transport, Transport::raw);
    nifi.state()->raw_version = 4;
    EXPECT_EQ(error_of(send).code(), ErrorCode::protocol_error);
}

}  // namespace
}  // namespace s2s
