#pragma once

#include <s2s/stream.hpp>
#include <s2s/stream/stage.hpp>

#include <condition_variable>
#include <mutex>

namespace s2s::stream {

struct OperatorSetting {
    core::Account memory;
    Duration max_hold;
    /// Hears, on the processor's thread, of an exception that no one record is to blame for. Nothing moves after it.
    std::function<void(std::exception_ptr)> failed;
    /// From the first record on, how long those of an earlier run may take to come again.
    Duration return_time{};
};

/// Runs a plan's functions and windows. The lanes that it makes have a branch for each sink. Throws `bad_config`.
std::unique_ptr<Processor> make_operators(std::shared_ptr<detail::Plan> plan, OperatorSetting setting);

Duration max_hold_of(const detail::Plan& plan, const JobOptions& options);

struct Job::State {
    JobOptions options;
    std::vector<std::shared_ptr<detail::Plan>> plans{};
    std::mutex mutex{};
    std::condition_variable changed{};
    bool has_run = false;
    bool stopping = false;
    std::exception_ptr failure{};
    std::size_t undrained = 0;

    /// Throws `misuse` the second time, as windows keep their state in the plans.
    void begin();
};

}  // namespace s2s::stream
