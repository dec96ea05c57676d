#pragma once

#include "support.hpp"

#include <s2s/server.hpp>

#include <mutex>

namespace s2s {

/// A server with the input ports "in" and "other", and the output port "out". It keeps what is pushed.
class Served {
public:
    enum class Manner { accept, hold, drop };

    explicit Served(ServerOptions options = {})
        : server{Context{{.log = [this](LogLevel, std::string_view line) { note(line); }}}, on_free_ports(options)},
          in{server.add_input_port({"in"}, [this](PushedBatch batch) { take(std::move(batch)); })},
          other{server.add_input_port({"other"}, [this](PushedBatch batch) { take(std::move(batch)); })},
          out{server.add_output_port({"out"})} {
        server.start();
    }

    [[nodiscard]] Client client(Transport transport, ClientOptions options = {}) const {
        options.url = server.url();
        options.transport = transport;
        return Client{options};
    }

    void behave(Manner manner) {
        const std::scoped_lock lock{mutex_};
        manner_ = manner;
    }

    /// Without the attributes that the server adds.
    std::vector<FlowFile> arrived() {
        auto flow_files = arrived_as_stamped();
        for (auto& flow_file : flow_files) {
            for (const auto* name : {"s2s.host", "s2s.address"}) flow_file.attributes.erase(name);
        }
        return flow_files;
    }

    std::vector<FlowFile> arrived_as_stamped() {
        const std::scoped_lock lock{mutex_};
        return arrived_;
    }

    std::vector<PushedBatch> held() {
        const std::scoped_lock lock{mutex_};
        return std::exchange(held_, {});
    }

    std::vector<std::size_t> batch_sizes() {
        const std::scoped_lock lock{mutex_};
        return batch_sizes_;
    }

    std::string log() {
        const std::scoped_lock lock{mutex_};
        return log_;
    }

private:
    static ServerOptions on_free_ports(ServerOptions& options) {
        options.bind = options.raw_bind = "127.0.0.1:0";
        return options;
    }

    void take(PushedBatch batch) {
        const std::scoped_lock lock{mutex_};
        std::ranges::move(owned(batch.flow_files()), std::back_inserter(arrived_));
        batch_sizes_.push_back(batch.flow_files().bytes());
        if (manner_ == Manner::accept) batch.accept();
        if (manner_ == Manner::hold) held_.push_back(std::move(batch));
    }

    void note(std::string_view line) {
        const std::scoped_lock lock{mutex_};
        log_.append(line).append("\n");
    }

    std::mutex mutex_;
    Manner manner_ = Manner::accept;
    std::vector<FlowFile> arrived_;
    std::vector<std::size_t> batch_sizes_;
    std::vector<PushedBatch> held_;
    std::string log_;

public:
    Server server;
    const std::string in;
    const std::string other;
    const std::string out;
};

}  // namespace s2s
