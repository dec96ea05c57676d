#include <s2s/core/host.hpp>
#include <s2s/core/pieces.hpp>
#include <s2s/core/sendable.hpp>
#include <s2s/core/text.hpp>
#include <s2s/server.hpp>

#include "async/io_thread.hpp"

#include <map>
#include <mutex>

namespace s2s {
namespace {

template <class Handle>
using ByName = std::map<std::string, std::unique_ptr<Handle>, std::less<>>;

template <class Handle>
Handle& named(const ByName<Handle>& ports, std::string_view name) {
    if (const auto found = ports.find(name); found != ports.end()) return *found->second;
    throw Error{ErrorCode::unknown_port,
                "The server has no such port named " + core::in_quotes(name) + ". Add it first."};
}

Result<void> check_offer(const Batch& flow_files, const core::Account& memory) {
    for (std::size_t index = 0; index < flow_files.size(); ++index) {
        if (const auto why = core::why_unsendable(flow_files[index].attributes)) {
            return Error{ErrorCode::bad_record, "FlowFile " + std::to_string(index) + " cannot be offered: " + *why};
        }
    }
    if (memory.has_room()) return {};
    return Error{ErrorCode::destination_full, "The server's memory is used up. Offer again once clients have pulled."};
}

}  // namespace

PushedBatch::PushedBatch(std::unique_ptr<core::Arrival> arrival) noexcept : arrival_{std::move(arrival)} {}
PushedBatch::PushedBatch(PushedBatch&&) noexcept = default;
PushedBatch& PushedBatch::operator=(PushedBatch&&) noexcept = default;
PushedBatch::~PushedBatch() = default;

const Batch& PushedBatch::flow_files() const noexcept {
    return *arrival_->batch;
}

const Caller& PushedBatch::caller() const noexcept {
    return arrival_->caller;
}

void PushedBatch::accept() {
    arrival_->answer({});
}

void PushedBatch::refuse(std::string_view reason) {
    arrival_->answer(Error{ErrorCode::server_error, core::printable(reason)});
}

struct [[gnu::visibility("hidden")]] Server::State {
    State(const Context& context, const ServerOptions& options)
        : thread{core::IoThread::of(context)}, host{core::open_host(context, options)} {}

    /// Handlers and callbacks can call in until the host has closed.
    ~State() {
        {
            const std::scoped_lock lock{mutex};
            closed = true;
        }
        inlets.clear();
        outlets.clear();
        host.reset();
    }

    std::shared_ptr<core::IoThread> thread;
    std::shared_ptr<core::Host> host;
    core::Budget budget{host->options().memory};
    /// Offers that nobody pulls must leave room for pushes.
    core::Account offers = budget.open_account(host->options().memory / 2);
    std::mutex mutex;
    bool closed = false;
    ByName<core::Inlet> inlets;
    ByName<core::Outlet> outlets;
};

Server::Server(const ServerOptions& options) : Server{Context{}, options} {}

Server::Server(const Context& context, const ServerOptions& options)
    : state_{std::make_unique<State>(context, options)} {}

Server::Server(Server&&) noexcept = default;
Server& Server::operator=(Server&&) noexcept = default;
Server::~Server() = default;

std::string Server::add_input_port(const ServerPort& port, Function<void(PushedBatch)> handler) {
    auto inlet =
        state_->host->inlet(port, PortState::running, state_->budget.open_account(state_->host->options().memory),
                            [handler = std::move(handler)](core::Arrival arrival) {
                                handler(PushedBatch{std::make_unique<core::Arrival>(std::move(arrival))});
                            });
    // So that a call which is made after this one finds the port.
    state_->thread->catch_up();
    const std::scoped_lock lock{state_->mutex};
    return (state_->inlets[port.name] = std::move(inlet))->id();
}

std::string Server::add_output_port(const ServerPort& port) {
    auto outlet = state_->host->outlet(port);
    state_->thread->catch_up();
    const std::scoped_lock lock{state_->mutex};
    return (state_->outlets[port.name] = std::move(outlet))->id();
}

void Server::offer(std::string_view port, Batch flow_files, Callback<void> taken) {
    const std::scoped_lock lock{state_->mutex};
    if (state_->closed) {
        return state_->thread->post(
            [taken = std::move(taken)] { taken(Error{ErrorCode::cancelled, "The server has ended."}); });
    }
    auto& outlet = named(state_->outlets, port);
    if (auto verdict = check_offer(flow_files, state_->offers); !verdict || flow_files.empty()) {
        return state_->thread->post([taken = std::move(taken), verdict = std::move(verdict)] { taken(verdict); });
    }
    auto memory = state_->offers.reserve(core::memory_of(flow_files));
    const auto count = flow_files.size();
    outlet.offer({}, std::make_shared<Batch>(std::move(flow_files)),
                 [taken = std::move(taken), memory = std::move(memory), count](std::size_t committed) mutable {
                     memory.resize(0);
                     if (committed == count) return taken({});
                     taken(Error{ErrorCode::cancelled, "The server ended before clients had taken all FlowFiles.",
                                 Outcome::unknown});
                 });
}

void Server::set_state(PortType type, std::string_view port, PortState state) {
    std::unique_lock lock{state_->mutex};
    if (state_->closed) return;
    if (type == PortType::input) {
        named(state_->inlets, port).set_state(state);
    } else {
        named(state_->outlets, port).set_state(state);
    }
    lock.unlock();
    // So that a call which is made after this one finds the new state.
    state_->thread->catch_up();
}

void Server::start() {
    state_->host->start();
}

std::string Server::url() const {
    return state_->host->url();
}

}  // namespace s2s
