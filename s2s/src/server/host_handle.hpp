#pragma once

#include <s2s/core/host.hpp>

#include "async/io_thread.hpp"

#include <mutex>
#include <set>

namespace s2s::core {

class Doorway;
class Intake;
class ServedPort;

/// The side of a server that any thread may hold. It keeps the I/O thread alive, and hands all work to it.
class HostHandle final : public Host, public std::enable_shared_from_this<HostHandle> {
public:
    HostHandle(const Context& context, const ServerOptions& options);
    HostHandle(const HostHandle&) = delete;
    HostHandle& operator=(const HostHandle&) = delete;
    /// Waits until the listeners are closed and the callbacks have run, unless it is on an I/O thread.
    ~HostHandle() override;

    std::unique_ptr<Inlet> inlet(const ServerPort& port, PortState state, Account memory,
                                 Function<void(Arrival)> handler) override;
    std::unique_ptr<Outlet> outlet(const ServerPort& port) override;
    void start() override;
    [[nodiscard]] std::string url() const override { return url_; }
    [[nodiscard]] const ServerOptions& options() const override { return options_; }

    /// Throws `bad_config` if the name or the id is taken.
    void add(std::shared_ptr<ServedPort> port);
    void remove(std::shared_ptr<ServedPort> port);

    [[nodiscard]] const std::shared_ptr<Loop>& loop() const noexcept { return thread_->loop(); }

private:
    ServerOptions options_;
    std::shared_ptr<IoThread> thread_;
    std::unique_ptr<Doorway> doorway_;
    std::string url_;
    std::shared_ptr<std::set<Intake*>> holding_ = std::make_shared<std::set<Intake*>>();
    std::mutex mutex_;
    std::set<const ServedPort*> ports_;
};

}  // namespace s2s::core
