#include "served.hpp"
#include "server/identities.hpp"

#include <s2s/memory_server.hpp>

#include <future>

namespace s2s {
namespace {

using namespace std::chrono_literals;
using Manner = Served::Manner;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::size_t megabyte = 1U << 20U;

class ServerTest : public testing::TestWithParam<Transport> {};
INSTANTIATE_TEST_SUITE_P(, ServerTest, both_transports, testing::PrintToStringParamName());

std::future<Result<void>> offer(Server& server, const std::vector<FlowFile>& flow_files) {
    std::promise<Result<void>> promise;
    auto future = promise.get_future();
    server.offer("out", flow_files,
                 [promise = std::move(promise)](Result<void> result) mutable { promise.set_value(std::move(result)); });
    return future;
}

template <class T>
bool is_pending(const std::future<T>& future) {
    return future.wait_for(200ms) == std::future_status::timeout;
}

TEST_P(ServerTest, MovesFlowFilesBothWays) {
    auto flow_files = numbered(300);
    flow_files.push_back({{{"größe", "😀"}, {"empty", ""}}, noise(3 * megabyte)});
    flow_files.emplace_back();
    for (const bool compression : {false, true}) {
        Served served;
        const auto client = served.client(GetParam(), {.compression = compression});
        client.send("in", flow_files);
        EXPECT_EQ(served.arrived(), flow_files);

        auto taken = offer(served.server, flow_files);
        auto batch = client.receive("out");
        EXPECT_EQ(owned(batch.flow_files()), flow_files);
        batch.commit();
        EXPECT_TRUE(taken.get());
        EXPECT_TRUE(client.receive("out").empty());
        EXPECT_EQ(served.log(), "");
    }
}

TEST_P(ServerTest, SenderHearsNothingUntilTheHandlerAccepts) {
    Served served;
    served.behave(Manner::hold);
    auto sent = std::async([&] { return served.client(GetParam()).send("in", numbered(2)); });
    ASSERT_TRUE(eventually([&] { return !served.arrived().empty(); }));
    EXPECT_TRUE(is_pending(sent));
    served.server.set_state(PortType::input, "in", PortState::full);
    served.held().at(0).accept();
    EXPECT_TRUE(sent.get().destination_full);
}

TEST_P(ServerTest, SenderKeepsWhatIsRefusedDroppedOrLeftUnanswered) {
    Served served{{.timeout = 1s}};
    const auto send = [&] { return error_of([&] { served.client(GetParam()).send("in", numbered(1)); }); };
    served.behave(Manner::hold);
    auto refused = std::async(send);
    ASSERT_TRUE(eventually([&] { return !served.arrived().empty(); }));
    served.held().at(0).refuse("The disk is broken");
    EXPECT_THAT(refused.get().what(), HasSubstr("The disk is broken"));

    const auto late = send();
    EXPECT_THAT(late.what(), HasSubstr("within 1s"));
    EXPECT_EQ(late.outcome(), Outcome::unknown);
    served.behave(Manner::drop);
    EXPECT_THAT(send().what(), HasSubstr("did not take"));
}

TEST_P(ServerTest, SenderCannotForgeWhoItIs) {
    Served served;
    const FlowFile forged{{{"s2s.identity", "CN=boss"},
                           {"s2s.host", "x"},
                           {"s2s.address", "x:1"},
                           {"s2s.other", "v"},
                           {"s2s1:1:s2s.chunk", "1"},
                           {"s2s1:2:s2s.identity", "CN=boss"}}};
    served.client(GetParam()).send("in", {forged});
    const auto stamped = served.arrived_as_stamped().at(0);
    EXPECT_EQ(stamped.attribute("s2s.host"), "127.0.0.1");
    EXPECT_THAT(std::string{stamped.attribute("s2s.address").value()}, testing::StartsWith("127.0.0.1:"));
    EXPECT_THAT(served.arrived(), ElementsAre(FlowFile{{{"s2s.other", "v"}}}));
}

TEST_P(ServerTest, AnOfferEndsOnlyWhenAllOfItIsCommitted) {
    Served served;
    const auto client = served.client(GetParam(), {.batch = {.count = 3}});
    auto taken = offer(served.server, numbered(5));
    auto first = client.receive("out");
    auto second = client.receive("out");
    EXPECT_EQ(owned(first.flow_files()), numbered(3));
    EXPECT_EQ(owned(second.flow_files()), numbered(2, 3));
    second.commit();
    first.cancel();
    EXPECT_TRUE(is_pending(taken));

    auto again = client.receive("out", {.wait = 30s});
    EXPECT_EQ(owned(again.flow_files()), numbered(3));
    again.commit();
    EXPECT_TRUE(taken.get());
}

TEST_P(ServerTest, APullThatIsHeldTooLongIsTakenBack) {
    Served served{{.timeout = 1s, .max_hold = 1s}};
    const auto taken = offer(served.server, numbered(1));
    auto held = served.client(GetParam()).receive("out");
    EXPECT_EQ(served.client(GetParam()).receive("out", {.wait = 30s}).size(), 1U);
    EXPECT_THROW(held.commit(), Error);
    EXPECT_TRUE(is_pending(taken));
}

TEST_P(ServerTest, FullAndStoppedPortsSaySoOnOpenConnectionsToo) {
    for (const auto& [state, code] : {std::pair{PortState::full, ErrorCode::destination_full},
                                      std::pair{PortState::stopped, ErrorCode::port_stopped}}) {
        Served served;
        const auto client = served.client(GetParam());
        client.send("in", numbered(1));
        served.server.set_state(PortType::input, "in", state);
        const auto error = error_of([&] { client.send("in", numbered(1)); });
        EXPECT_EQ(error.code(), code) << error.what();
        EXPECT_EQ(error.outcome(), Outcome::not_committed);
        EXPECT_EQ(served.arrived().size(), 1U);
    }
}

TEST_P(ServerTest, AFlowFileOverALimitIsRefusedWithItsBatch) {
    Served served{{.limits = {.attributes_size = 100, .content_size = 100}}};
    for (const auto& [large, limit] : {std::pair{FlowFile{{}, noise(101)}, "limits.content_size"},
                                       std::pair{FlowFile{{{"a", std::string(100, 'a')}}}, "limits.attributes_size"}}) {
        const Batch batch{FlowFile{{}, "small"}, large};
        EXPECT_THAT(error_of([&] { served.client(GetParam()).send("in", batch); }).what(), HasSubstr(limit));
    }
    EXPECT_EQ(served.arrived().size(), 0U);
}

TEST_P(ServerTest, APushOverTheBudgetComesInPartsOfWholeFlowFiles) {
    Served served{{.memory = megabyte}};
    std::vector<FlowFile> flow_files(60, {{}, noise(100'000)});
    flow_files.push_back({{}, noise(2 * megabyte)});
    served.client(GetParam()).send("in", flow_files);
    EXPECT_EQ(served.arrived(), flow_files);
    EXPECT_THAT(served.batch_sizes(), testing::Each(testing::Lt(3 * megabyte)));
}

TEST_P(ServerTest, SendersWaitForMemoryAndAllGetThrough) {
    Served served{{.memory = megabyte}};
    served.behave(Manner::hold);
    constexpr std::size_t senders = 24;
    std::vector<std::future<void>> sent;
    while (sent.size() < senders) {
        sent.push_back(std::async([&] {
            auto sender = served.client(GetParam()).sender("in");
            sender.submit({{}, noise(200'000)});
            sender.flush();
        }));
    }
    ASSERT_TRUE(eventually([&] { return !served.arrived().empty(); }));
    EXPECT_TRUE(is_pending(sent.back()));
    EXPECT_LE(served.arrived().size(), 6U);
    served.behave(Manner::accept);
    for (auto& batch : served.held()) batch.accept();
    for (auto& each : sent) each.get();
    EXPECT_EQ(served.arrived().size(), senders);
}

TEST_P(ServerTest, AdvertisesWhatWasDialledUnlessToldOtherwise) {
    const auto advertised = [](const Served& served) {
        std::vector<std::string> peers;
        for (const auto& peer : served.client(GetParam(), {.address_map = {{"a.invalid:1", "127.0.0.1:1"}}}).peers()) {
            peers.push_back(peer.advertised);
        }
        return peers;
    };
    EXPECT_THAT(advertised(Served{}), ElementsAre(testing::StartsWith("127.0.0.1:")));
    EXPECT_THAT(advertised(Served{
                    {.advertise = "localhost", .siblings = "127.0.0.2:5, localhost", .raw_siblings = "127.0.0.2:5"}}),
                testing::UnorderedElementsAre(testing::StartsWith("localhost:"), "127.0.0.2:5"));
}

TEST_P(ServerTest, MemoryServerQueuesAsNiFiDoes) {
    MemoryServer nifi{{"a", "b"}};
    const Client client{{.url = nifi.url(), .transport = GetParam()}};
    client.send("a", {{{{"uuid", "mine"}, {"path", "/p"}}, "one"}});
    nifi.put("a", {{{}, "two"}});
    EXPECT_EQ(nifi.queued("b"), 0U);

    auto batch = client.receive("a");
    ASSERT_EQ(batch.size(), 2U);
    EXPECT_NE(batch[0].attribute("uuid"), "mine");
    EXPECT_EQ(batch[0].attribute("filename"), batch[0].attribute("uuid"));
    EXPECT_EQ(batch[0].attribute("path"), "/p");
    EXPECT_EQ(nifi.take("a").size(), 0U);
    EXPECT_EQ(nifi.queued("a"), 2U);
    batch.commit();
    EXPECT_EQ(nifi.queued("a"), 0U);
    EXPECT_EQ(error_of([&] { nifi.put("a", {{{{" ", "blank"}}}}); }).code(), ErrorCode::bad_record);
    EXPECT_EQ(error_of([&] { nifi.take("c"); }).code(), ErrorCode::unknown_port);
}

TEST_P(ServerTest, MemoryServerIsFullUntilSomethingIsTaken) {
    MemoryServer nifi{Context{}, {"a"}, {.bind = "127.0.0.1:0", .raw_bind = "127.0.0.1:0", .memory = megabyte}};
    const auto send = [&] {
        return Client{{.url = nifi.url(), .transport = GetParam()}}.send("a", {{{}, noise(600'000)}});
    };
    EXPECT_FALSE(send().destination_full);
    EXPECT_TRUE(send().destination_full);
    EXPECT_EQ(error_of(send).code(), ErrorCode::destination_full);
    EXPECT_EQ(nifi.take("a").size(), 2U);
    EXPECT_FALSE(send().destination_full);
}

TEST_P(ServerTest, EachInjectedFaultSpoilsOneTransaction) {
    for (const auto fault : {Fault::disconnect, Fault::stall, Fault::bad_checksum, Fault::lose_answer}) {
        SCOPED_TRACE(static_cast<int>(fault));
        const bool commits = fault == Fault::lose_answer;
        MemoryServer nifi{{"a"}};
        const auto client = [&] { return Client{{.url = nifi.url(), .transport = GetParam(), .timeout = 1s}}; };
        nifi.inject("a", fault);
        auto push = client().begin_send("a");
        push.add({{}, noise(2U << 20U)});  // What is small would be tried again.
        EXPECT_EQ(error_of([&] { push.commit(); }).outcome(), commits ? Outcome::unknown : Outcome::not_committed);
        EXPECT_EQ(nifi.take("a").size(), commits ? 1U : 0U);

        client().send("a", numbered(1));
        nifi.inject("a", fault);
        EXPECT_THROW(client().receive("a").commit(), Error);
        EXPECT_EQ(nifi.queued("a"), commits ? 0U : 1U);
    }
}

TEST(Server, PortIdsFollowFromNamesOrAreSet) {
    Served served;
    // What Python's uuid5 gives for "s2s:input:in" in the namespace of URLs.
    EXPECT_EQ(served.in, "9cd8540d-b48c-5c62-9683-adbe6f94f3dc");
    EXPECT_NE(served.server.add_output_port({"in"}), served.in);
    EXPECT_EQ(served.server.add_output_port({"set", "8F3B248F-D493-4269-B317-36F85719F480"}),
              "8f3b248f-d493-4269-b317-36f85719f480");
    for (const ServerPort& port : {ServerPort{"out"}, ServerPort{"new", served.in}, ServerPort{"new", "7"},
                                   ServerPort{" "}, ServerPort{"new", "", {"any"}}}) {
        EXPECT_EQ(error_of([&] { served.server.add_output_port(port); }).code(), ErrorCode::bad_config) << port.name;
    }
    EXPECT_EQ(served.client(Transport::http).ports().size(), 5U);
}

TEST(Server, ListensBeyondLoopbackOnlyWithTlsOrLeave) {
    EXPECT_THAT(error_of([] { Server{{.bind = "0.0.0.0:0"}}; }).what(), HasSubstr("allow_plaintext"));
    EXPECT_THAT(error_of([] { Server{{.bind = "127.0.0.1:0", .raw_bind = "[::]:0"}}; }).what(), HasSubstr("raw_bind"));
}

TEST(Server, OffersAreBoundedCheckedAndEndWithTheServer) {
    std::future<Result<void>> first;
    {
        Served served{{.memory = megabyte}};
        EXPECT_EQ(offer(served.server, {{{{"", "blank"}}}}).get().error().code(), ErrorCode::bad_record);
        first = offer(served.server, {{{}, noise(megabyte)}});
        EXPECT_EQ(offer(served.server, numbered(1)).get().error().code(), ErrorCode::destination_full);
        served.client(Transport::raw).send("in", numbered(1));
    }
    ASSERT_EQ(first.wait_for(0s), std::future_status::ready);
    EXPECT_EQ(first.get().error().code(), ErrorCode::cancelled);
}

TEST(Server, ACallbackMayOfferWhileTheServerEnds) {
    std::promise<ErrorCode> again;
    {
        Server server{{.bind = "127.0.0.1:0"}};
        server.add_output_port({"out"});
        server.offer("out", numbered(1), [&](const Result<void>&) {
            server.offer("out", numbered(1), [&](const Result<void>& taken) { again.set_value(taken.error().code()); });
        });
    }
    EXPECT_EQ(again.get_future().get(), ErrorCode::cancelled);
}

TEST(Identities, MatchPartByPart) {
    const core::Identities allowed{{"cn=till-*,OU=Stores", "EMAILADDRESS=a@b.c, O=\"Tea, Ltd\""}};
    for (const auto* subject : {"CN=till-7, OU=Stores", "OID.1.2.840.113549.1.9.1=a@b.c, O=Tea\\, Ltd"}) {
        EXPECT_TRUE(allowed.allow(subject)) << subject;
    }
    for (const auto* subject : {"", "CN=till-7", "CN=Till-7, OU=Stores", "CN=till-7, OU=Other, OU=Stores",
                                "CN=\"till-7, OU=Stores\"", "OU=Stores, CN=till-7", "CN=till-7, OU=Stores, O=More"}) {
        EXPECT_FALSE(allowed.allow(subject)) << subject;
    }
    EXPECT_TRUE(core::Identities{{"ANY"}}.allow("CN=x"));
    for (const auto* wrong : {"till", "*", "/CN=a/OU=b", "CN=a, b", " "})
        EXPECT_THROW(core::Identities{{wrong}}, Error) << wrong;
}

}  // namespace
}  // namespace s2s
