#pragma once

#include <s2s/core/site.hpp>
#include <s2s/stream/connector.hpp>

#include <memory>
#include <string>

// NiFi's ports as a source and a sink. A port is given by name or by id.

namespace s2s::nifi {

/// What got through of the transactions that were rolled back. A source that is given its forerunner's repeats none of
/// it.
class Delivered;
std::shared_ptr<Delivered> none_delivered();

/// Reads an output port, and commits a transaction once all of it is delivered.
std::unique_ptr<stream::Source> source(std::shared_ptr<core::Site> site, std::string port, BatchLimits batch,
                                       stream::Resources resources, std::shared_ptr<Delivered> delivered = nullptr);

/// Writes to an input port, a transaction for each write.
std::unique_ptr<stream::Sink> sink(std::shared_ptr<core::Site> site, std::string port, stream::Resources resources);

}  // namespace s2s::nifi
