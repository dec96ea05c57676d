#include <s2s/core/site.hpp>

#include "api/blocking.hpp"
#include "client/peer_choice.hpp"
#include "fake/nifi.hpp"
#include "support.hpp"

#include <array>

namespace s2s {
namespace {

class ClusterOver : public testing::TestWithParam<Transport> {
protected:
    ClusterOver() {
        for (auto& node : nodes) node.state()->cluster = {nodes.data(), &nodes[1], &nodes[2]};
    }
    void TearDown() override {
        for (auto& node : nodes) node.kill();
    }

    [[nodiscard]] std::vector<std::size_t> counts() const {
        return {nodes[0].queued().size(), nodes[1].queued().size(), nodes[2].queued().size()};
    }

    std::array<fake::NiFi, 3> nodes;
    ClientOptions options = nodes[0].options(GetParam());
};

INSTANTIATE_TEST_SUITE_P(Each, ClusterOver, both_transports, testing::PrintToStringParamName{});

TEST_P(ClusterOver, UsesEveryNodeAndOutlivesTheSeed) {
    const Client client{options};
    for (int round = 0; round < 60; ++round) client.send("in", numbered(1));
    const auto before = counts();
    EXPECT_THAT(before, testing::Each(testing::Gt(0)));
    nodes[0].kill();
    for (int round = 0; round < 30; ++round) client.send("in", numbered(1));

    std::size_t received = 0;
    for (auto batch = client.receive("out"); !batch.empty(); batch = batch.commit_and_receive())
        received += batch.size();
    EXPECT_EQ(received, 90 - before[0]);
    EXPECT_EQ(client.ports().size(), 2);
}

TEST_P(ClusterOver, GoesRoundAFullNode) {
    nodes[0].state()->back_pressure = 0;
    nodes[1].state()->stopped = true;
    const Client client{options};
    for (int round = 0; round < 10; ++round) client.send("in", numbered(1));
    EXPECT_THAT(counts(), testing::ElementsAre(0, 0, 10));
}

TEST_P(ClusterOver, ALaneStaysOnItsNodeWhileThatLives) {
    const auto lane = core::open_site(Context{}, options)->lane("in", {.affinity = "orders:3"});
    const auto send = [&] {
        core::wait_for<SendResult>(
            [&](auto done) { lane->send(std::make_shared<Batch>(numbered(1)), std::move(done)); });
    };
    for (int round = 0; round < 10; ++round) send();
    ASSERT_THAT(counts(), testing::UnorderedElementsAre(10, 0, 0));
    auto& chosen = *std::ranges::find_if(nodes, [](const auto& node) { return !node.queued().empty(); });

    chosen.state()->back_pressure = 10;
    EXPECT_EQ(error_of(send).code(), ErrorCode::destination_full);
    EXPECT_EQ(error_of(send).code(), ErrorCode::cancelled);
    lane->resume();
    chosen.kill();
    for (int round = 0; round < 7; ++round) send();
    EXPECT_THAT(counts(), testing::UnorderedElementsAre(10, 7, 0));
}

TEST_P(ClusterOver, LearnsOfANodeThatJoins) {
    for (auto& node : nodes) node.state()->cluster = {nodes.data(), &nodes[1]};
    const Client client{options};
    client.send("in", numbered(1));
    for (auto& node : nodes) node.state()->cluster = {nodes.data(), &nodes[2]};
    nodes[1].kill();
    EXPECT_TRUE(eventually([&] {
        client.send("in", numbered(1));
        return !nodes[2].queued().empty();
    }));
}

core::Nodes nodes_with(const std::vector<std::uint64_t>& queued) {
    core::Nodes nodes;
    for (const auto count : queued) {
        nodes.push_back(std::make_shared<core::Node>(Transport::raw, 1));
        nodes.back()->listed = {{"nifi-" + std::to_string(nodes.size()), 8443}, false, count};
    }
    return nodes;
}

TEST(PeerChoice, FollowsTheLoadAndStarvesNoNode) {
    const auto nodes = nodes_with({0, 1'000'000});
    std::minstd_rand random;
    const auto share_of_loaded = [&](PortType type) {
        int drawn = 0;
        for (int draw = 0; draw < 2000; ++draw)
            drawn += core::order_by_load(nodes, type, random)[0] == nodes[1] ? 1 : 0;
        return drawn / 2000.0;
    };
    EXPECT_NEAR(share_of_loaded(PortType::input), 0.1, 0.03);
    EXPECT_NEAR(share_of_loaded(PortType::output), 0.9, 0.03);
}

TEST(PeerChoice, SpreadsAffinitiesAndMovesOnlyThoseOfANodeThatLeaves) {
    const auto all = nodes_with({0, 0, 0});
    std::map<std::string, int> chosen;
    for (int partition = 0; partition < 300; ++partition) {
        const auto affinity = "orders:" + std::to_string(partition);
        const auto first = core::order_by_affinity(all, affinity)[0];
        ++chosen[first->listed.address.host];
        if (first != all[2]) {
            EXPECT_EQ(core::order_by_affinity({all[1], all[0]}, affinity)[0], first);
        }
    }
    EXPECT_EQ(chosen.size(), 3);
    EXPECT_THAT(chosen, testing::Each(testing::Pair(testing::_, testing::Gt(70))));
}

}  // namespace
}  // namespace s2s
