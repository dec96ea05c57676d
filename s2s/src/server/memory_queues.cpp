#include "server/memory_queues.hpp"

#include <s2s/core/pieces.hpp>
#include <s2s/core/sendable.hpp>
#include <s2s/core/text.hpp>

#include "server/uuid.hpp"

#include <ranges>

namespace s2s::core {
namespace {

Batch as_nifi_stores(const Batch& flow_files) {
    Batch stored;
    for (const auto view : flow_files) {
        if (const auto why = why_unsendable(view.attributes)) {
            throw Error{ErrorCode::bad_record, "FlowFile " + std::to_string(stored.size()) + " is refused: " + *why};
        }
        auto flow_file = view.to_owned();
        const auto uuid = to_text(random_uuid());
        flow_file.attributes.set("uuid", uuid);
        if (!view.attribute("filename")) flow_file.attributes.set("filename", uuid);
        if (!view.attribute("path")) flow_file.attributes.set("path", "./");
        stored.add(flow_file);
    }
    return stored;
}

}  // namespace

MemoryQueues::MemoryQueues(const ServerOptions& options, std::shared_ptr<Loop> loop)
    : options_{options}, loop_{std::move(loop)}, budget_{options.memory} {}

MemoryQueues::Queue& MemoryQueues::add(const std::string& name) {
    const auto [place, is_new] = queues_.try_emplace(name);
    if (!is_new) throw Error{ErrorCode::bad_config, "The name " + in_quotes(name) + " is given twice. Remove one."};
    auto& queue = place->second;
    const auto store = [this, &queue](const Arrival& arrival) {
        put(queue, *arrival.batch);
        arrival.answer({});
    };
    const ServerPort port{name};
    queue.input =
        std::make_shared<InputPort>(port, options_, budget_.open_account(options_.memory), holding_, loop_, store);
    queue.output = std::make_shared<OutputPort>(port);
    queue.input->take_faults_from(queue.faults);
    queue.output->take_faults_from(queue.faults);
    return queue;
}

MemoryQueues::Queue& MemoryQueues::named(std::string_view name) {
    if (const auto found = queues_.find(name); found != queues_.end()) return found->second;
    throw Error{ErrorCode::unknown_port, "The server has no queue named " + in_quotes(name) + "."};
}

void MemoryQueues::put(Queue& queue, const Batch& flow_files) {
    if (held_ >= options_.memory) {
        throw Error{ErrorCode::destination_full, "The queues hold all that they may. Take from them, or raise memory."};
    }
    if (flow_files.empty()) return;
    auto stored = std::make_shared<Batch>(as_nifi_stores(flow_files));
    const auto size = memory_of(*stored);
    held_ += size;
    queue.output->offer({}, std::move(stored), [this, size](std::size_t /*committed*/) {
        held_ -= size;
        show_states();
    });
    show_states();
}

void MemoryQueues::set_state(Queue& queue, PortState state) {
    queue.state = state;
    show_states();
}

void MemoryQueues::show_states() {
    for (const auto& queue : queues_ | std::views::values) {
        const bool full = queue.state == PortState::running && held_ >= options_.memory;
        queue.input->set_state(full ? PortState::full : queue.state);
        queue.output->set_state(queue.state);
    }
}

}  // namespace s2s::core
