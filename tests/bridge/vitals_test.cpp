#include "admin/vitals.hpp"

#include <gtest/gtest.h>

namespace s2s::bridge {
namespace {

/// Of a route from a port to a topic.
class LookoutsWord : public testing::Test {
protected:
    using Lines = std::vector<std::string>;

    void lookout_sees(const std::optional<Error>& fault) { vitals_.update(route_, fault, {}); }
    void route_meets(stream::End end) { vitals_.meter()->trouble = stream::Trouble{outage, false, end}; }
    void route_recovers() { vitals_.meter()->trouble.reset(); }
    void route_has_run() { vitals_.meter()->has_run = true; }
    [[nodiscard]] const Lines& logged() const { return logged_; }

    static inline const Error outage{ErrorCode::unreachable, "Down."};
    static inline const std::string waiting = "waiting: Down. [unreachable]";

private:
    Route route_;
    Lines logged_;
    Vitals vitals_{{}, [this](LogLevel, std::string_view line) { logged_.emplace_back(line); }};
};

TEST_F(LookoutsWord, TellsOnceOfAnOutageThatAnIdleRouteDoesNotMeet) {
    route_has_run();
    lookout_sees(outage);
    lookout_sees(outage);
    lookout_sees(std::nullopt);
    EXPECT_EQ(logged(), (Lines{waiting, "running"}));
}

TEST_F(LookoutsWord, IsSilentOnAnOutageThatTheRouteHasMetButNotOnTheNext) {
    route_has_run();
    route_meets(stream::End::sink);
    lookout_sees(outage);
    route_recovers();
    lookout_sees(outage);
    lookout_sees(std::nullopt);
    EXPECT_EQ(logged(), Lines{});

    lookout_sees(outage);
    EXPECT_EQ(logged(), Lines{waiting});
}

TEST_F(LookoutsWord, TellsOfKafkaAfterTheRouteHasToldOnlyOfNifi) {
    route_meets(stream::End::source);
    lookout_sees(outage);
    route_recovers();
    lookout_sees(outage);
    EXPECT_EQ(logged(), Lines{waiting});
}

TEST_F(LookoutsWord, DoesNotCallARouteRunningThatHasNeverRun) {
    lookout_sees(outage);
    lookout_sees(std::nullopt);
    EXPECT_EQ(logged(), Lines{waiting});
}

}  // namespace
}  // namespace s2s::bridge
