#include "admin/pulse.hpp"
#include "config_folder.hpp"

namespace s2s::bridge {
namespace {

class Changes : public ConfigFolder {
protected:
    [[nodiscard]] std::size_t digest_of(const std::string& routes) const {
        return config_of(nifi_line + kafka_line + "routes:\n" + routes).routes.front().digest;
    }
};

TEST_F(Changes, ARouteDiffersByItsValuesAndNotByTheirOrder) {
    const auto digest = digest_of("  r: {from: {port: a}, to: {topic: b}}");
    EXPECT_EQ(digest_of("  r: {to: {topic: 'b'}, from: {port: a}} # the same"), digest);
    EXPECT_NE(digest_of("  r: {from: {port: b}, to: {topic: a}}"), digest);
}

TEST_F(Changes, ANewDeadLetterTopicTouchesOnlyThePatternsThatMatchIt) {
    const std::string logs = "  r: {from: {topic: 'logs.*'}, to: {port: In}}\n";
    const std::string other = "  s: {from: {port: a}, to: {topic: b}, dead_letter: {topic: ";
    EXPECT_EQ(digest_of(logs + other + "billing.dead}}"), digest_of(logs));
    EXPECT_NE(digest_of(logs + other + "logs.dead}}"), digest_of(logs));
}

Flag flag_after(std::uint64_t usual, std::uint64_t lately) {
    Pulse pulse;
    std::uint64_t total = 0;
    for (std::chrono::milliseconds time{}; time < std::chrono::minutes{35}; time += Pulse::interval) {
        pulse.sample(total += time < std::chrono::minutes{30} ? usual : lately);
    }
    return pulse.stray();
}

TEST(Pulse, FlagsOnlyARateFarFromARealOne) {
    EXPECT_EQ(flag_after(100, 200), Flag::none);
    EXPECT_EQ(flag_after(100, 500), Flag::surge);
    EXPECT_EQ(flag_after(100, 10), Flag::slump);
    EXPECT_EQ(flag_after(0, 500), Flag::none);
}

}  // namespace
}  // namespace s2s::bridge
