#pragma once

#include <s2s/core/host.hpp>
#include <s2s/nifi/ports.hpp>

#include <memory>

// Ports of our own server as a source and a sink. Each has its port from when it is made, and throws `bad_config`.

namespace s2s::nifi {

/// An input port. A sender hears "finished" once all of its push is delivered, and "full" while the sink takes nothing.
/// The result makes the port's source, and another after that one is gone. While it has none, the port is stopped.
std::function<std::unique_ptr<stream::Source>()> listen_sources(core::Host& host, const ServerPort& port,
                                                                stream::Resources resources,
                                                                std::shared_ptr<Delivered> delivered = nullptr);

/// An output port. A record is delivered once a client has committed it, and waits for that until it is recalled.
std::unique_ptr<stream::Sink> listen_sink(core::Host& host, const ServerPort& port, stream::Resources resources);

}  // namespace s2s::nifi
