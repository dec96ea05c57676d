#include <s2s/memory_server.hpp>

#include "api/blocking.hpp"
#include "server/host_handle.hpp"
#include "server/memory_queues.hpp"

namespace s2s {

using Queue = core::MemoryQueues::Queue;

struct [[gnu::visibility("hidden")]] MemoryServer::State {
    State(const Context& context, const ServerOptions& options)
        : thread{core::IoThread::of(context)},
          host{std::make_shared<core::HostHandle>(context, options)},
          queues{std::make_unique<core::MemoryQueues>(options, thread->loop())} {}
    State(const State&) = delete;
    State& operator=(const State&) = delete;
    ~State() {
        host.reset();
        thread->post([gone = std::move(queues)] {});
    }

    /// Runs `call` on the I/O thread, and gives what it gave or threw.
    template <class Call>
    auto with(std::string_view name, Call call) const {
        core::check_may_block();
        std::packaged_task<std::invoke_result_t<Call, Queue&>()> task{[&] { return call(queues->named(name)); }};
        auto result = task.get_future();
        thread->post(std::move(task));
        return result.get();
    }

    std::shared_ptr<core::IoThread> thread;
    std::shared_ptr<core::HostHandle> host;
    std::unique_ptr<core::MemoryQueues> queues;
};

MemoryServer::MemoryServer(const std::vector<std::string>& queues)
    : MemoryServer{Context{}, queues, {.bind = "127.0.0.1:0", .raw_bind = "127.0.0.1:0"}} {}

MemoryServer::MemoryServer(const Context& context, const std::vector<std::string>& queues, const ServerOptions& options)
    : state_{std::make_unique<State>(context, options)} {
    for (const auto& name : queues) {
        const auto& queue = state_->queues->add(name);
        state_->host->add(queue.input);
        state_->host->add(queue.output);
    }
    state_->host->start();
}

MemoryServer::MemoryServer(MemoryServer&&) noexcept = default;
MemoryServer& MemoryServer::operator=(MemoryServer&&) noexcept = default;
MemoryServer::~MemoryServer() = default;

std::string MemoryServer::url() const {
    return state_->host->url();
}

void MemoryServer::put(std::string_view queue, const Batch& flow_files) {
    state_->with(queue, [&](Queue& found) { state_->queues->put(found, flow_files); });
}

std::vector<FlowFile> MemoryServer::take(std::string_view queue) {
    return state_->with(queue, [](Queue& found) {
        core::Handout handout{found.output};
        if (!handout.take({.count = SIZE_MAX, .size = UINT64_MAX})) return std::vector<FlowFile>{};
        auto flow_files = handout.copies();
        handout.commit();
        return flow_files;
    });
}

std::size_t MemoryServer::queued(std::string_view queue) const {
    return state_->with(queue, [](Queue& found) { return found.output->queued(); });
}

void MemoryServer::set_state(std::string_view queue, PortState state) {
    state_->with(queue, [&](Queue& found) { state_->queues->set_state(found, state); });
}

void MemoryServer::inject(std::string_view queue, Fault fault) {
    state_->with(queue, [&](Queue& found) { found.faults->push_back(fault); });
}

}  // namespace s2s
