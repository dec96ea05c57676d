#include "run/run.hpp"

#include "run/bridge.hpp"
#include "run/log.hpp"

#include <s2s/core/host.hpp>
#include <s2s/core/units.hpp>
#include <s2s/kafka/properties.hpp>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <future>

namespace s2s::bridge {
namespace {

/// How long leaving the groups and closing the connections may take, after the drain.
constexpr std::chrono::seconds close_time{5};

void warn_of_librdkafka(const Config& config, const stream::Log& log) {
    std::set<std::string> faults;
    for (const auto& route : config.routes) {
        for (auto& fault : kafka::known_faults(config.kafka[route.kafka])) faults.insert(std::move(fault));
        if (std::holds_alternative<TopicToPort>(route.direction) && !kafka::refills_promptly()) {
            faults.emplace(
                "librdkafka before 2.2.0 waits up to a second whenever its read-ahead is full, which slows a busy "
                "route from a topic. Run with a newer librdkafka, or raise \"memory\".");
        }
    }
    for (const auto& fault : faults) log(LogLevel::warning, fault);
}

}  // namespace

int run(const Config& config) {
    // Threads inherit the mask, so these signals come only to the sigwait below.
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);

    const auto log = make_log();
    log(LogLevel::info,
        "starting s2s-bridge " + std::string{version()} + ", with librdkafka " + rd_kafka_version_str());
    warn_of_librdkafka(config, log);
    if (config.server) core::allow_many_connections();
    auto bridge = std::make_unique<Bridge>(config);
    auto control = std::make_unique<ControlSocket>(
        config.name, [&bridge](const SkipRequest& request) { return bridge->skip(request); }, log);

    int signal = 0;
    sigwait(&signals, &signal);
    // A second signal ends the process at once, which loses nothing.
    pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
    log(LogLevel::info, "stopping");
    const auto undrained = bridge->drain(config.drain_time);
    for (const auto& name : undrained) {
        log(LogLevel::warning, "route " + name + ": not drained within the drain_time of " +
                                   core::format_duration(config.drain_time) +
                                   ". Nothing is lost, but the next start may repeat what was under way.");
    }

    const int status = undrained.empty() ? EXIT_SUCCESS : EXIT_FAILURE;
    const auto closing = std::async(std::launch::async, [&] {
        control.reset();
        bridge.reset();
    });
    const bool closed = closing.wait_for(close_time) == std::future_status::ready;
    log(LogLevel::info, closed ? "stopped" : "stopped, without waiting longer for the servers");
    if (!closed) std::_Exit(status);
    return status;
}

}  // namespace s2s::bridge
