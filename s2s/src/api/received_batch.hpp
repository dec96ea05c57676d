#pragma once

#include <s2s/core/site.hpp>
#include <s2s/transactions.hpp>

#include "api/blocking.hpp"

namespace s2s {

struct [[gnu::visibility("hidden")]] ReceivedBatch::State {
    State(std::unique_ptr<core::Pull> started, std::stop_token token)
        : stop{std::move(token)}, pull{std::move(started), stop} {}

    static ReceivedBatch wait(std::shared_ptr<State> state);
    static void read(std::shared_ptr<State> state, Callback<ReceivedBatch> done);

    std::stop_token stop;
    core::Stoppable<core::Pull> pull;
};

}  // namespace s2s
