#pragma once

#include "config/pipeline.hpp"

namespace s2s::bridge {

/// Sends one route's dead letters through its steps to where the route now leads, past any ledger, and marks those that
/// arrive.
class Replay {
public:
    using Entry = stream::LetterBox::Entry;
    using Listener = std::function<void(const Entry&, const std::optional<Error>& failure)>;

    /// These two throw `Error` for a fault that is no letter's own.
    Replay(const Config& config, const Route& route, stream::LetterBox& box, const stream::Log& log, Listener listener);
    void send(std::span<const Entry> entries);

    ~Replay();

private:
    void take(const Entry& entry);
    void flush();
    void process(Batch part);
    stream::Answer write(stream::Records records, std::size_t branch = 0);
    void write_or_throw(stream::Records records);

    stream::LetterBox& box_;
    Listener listener_;
    kafka::HeaderFilter filter_;
    std::unique_ptr<stream::Executor> runtime_;
    stream::Resources resources_;
    kafka::Cluster cluster_;
    std::unique_ptr<stream::Sink> sink_;                    ///< This and the next are used on the runtime.
    std::vector<std::unique_ptr<stream::Writer>> writers_;  ///< By branch.
    std::unique_ptr<stream::Processor> steps_;
    std::size_t max_whole_size_ = 0;
    Batch batch_;
    std::vector<Entry> batched_;
};

}  // namespace s2s::bridge
