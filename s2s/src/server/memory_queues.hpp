#pragma once

#include "server/input_port.hpp"
#include "server/output_port.hpp"

namespace s2s::core {

/// The queues of a `MemoryServer`, each between two ports of one name. It can be filled with queues on any thread,
/// and then belongs to the I/O thread.
class MemoryQueues {
public:
    struct Queue {
        std::shared_ptr<InputPort> input;
        std::shared_ptr<OutputPort> output;
        PortState state = PortState::running;
        /// Shared by both ports, so that a fault strikes in whichever direction moves data next.
        std::shared_ptr<std::deque<Fault>> faults = std::make_shared<std::deque<Fault>>();
    };

    MemoryQueues(const ServerOptions& options, std::shared_ptr<Loop> loop);

    /// Throws `bad_config`.
    Queue& add(const std::string& name);
    /// Throws `unknown_port`.
    Queue& named(std::string_view name);

    /// Throws `bad_record` or `destination_full`.
    void put(Queue& queue, const Batch& flow_files);
    void set_state(Queue& queue, PortState state);

private:
    void show_states();

    ServerOptions options_;
    std::shared_ptr<Loop> loop_;
    Budget budget_;
    Intake::Holding holding_ = std::make_shared<std::set<Intake*>>();
    std::size_t held_ = 0;
    std::map<std::string, Queue, std::less<>> queues_;
};

}  // namespace s2s::core
