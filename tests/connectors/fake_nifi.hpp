#pragma once

#include <s2s/core/site.hpp>
#include <s2s/stream/executor.hpp>

#include <functional>
#include <map>

namespace s2s::test {

/// A NiFi in memory that keeps the promises of `core::Site`. It has an output port "out" and an input port "in", and
/// is used on one executor.
class FakeNiFi final : public core::Site {
public:
    enum class Step { list_ports, read, before_removal, after_removal, before_storing, after_storing };

    explicit FakeNiFi(stream::Executor& executor) : executor_{executor} {}

    /// Queues a FlowFile at "out", with a `uuid` that counts from "id-0".
    void put(std::string content, Attributes attributes = {});

    /// With those that a transaction holds.
    [[nodiscard]] std::size_t queued() const noexcept { return waiting.size() + held; }

    std::unique_ptr<core::Lane> lane(std::string port, core::LaneOptions options) override;
    std::unique_ptr<core::Pull> pull(std::string port, core::PullOptions options) override;
    void ports(Callback<std::vector<Port>> done, std::stop_token stop) override;
    void peers(Callback<std::vector<Peer>> done, std::stop_token stop) override;
    [[nodiscard]] const ClientOptions& options() const override { return options_; }

    std::map<std::size_t, FlowFile> waiting;
    std::size_t held = 0;
    std::vector<FlowFile> received;
    std::vector<std::optional<std::string>> affinities;

    std::size_t part_count = 4;  ///< The most FlowFiles in a part of a pull.
    std::size_t nodes = 1;       ///< Pulls name this many peers in turn.
    std::function<std::optional<Error>(Step)> fault = [](Step) { return std::nullopt; };
    std::function<bool(const FlowFile&)> chokes_on = [](const FlowFile&) { return false; };
    std::function<stream::Duration()> latency = [] { return stream::Duration{1}; };

private:
    stream::Executor& executor_;
    ClientOptions options_;
    std::size_t puts_ = 0;
    std::size_t pulls_ = 0;
};

}  // namespace s2s::test
