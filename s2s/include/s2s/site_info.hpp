#pragma once

#include <s2s/options.hpp>

#include <cstdint>
#include <string>

namespace s2s {

/// Named from NiFi's side: we send to an input port, and receive from an output port.
enum class PortType { input, output };

struct Port {
    std::string id{};
    std::string name{};
    PortType type = PortType::input;
    std::string state{};  ///< As NiFi spells it: RUNNING, STOPPED or DISABLED.
};

struct Peer {
    std::string advertised{};  ///< `host:port`, as NiFi lists it.
    std::string address{};     ///< `host:port`, as it is dialled.
    Transport transport = Transport::http;
    bool secure = false;
    std::uint64_t queued = 0;  ///< FlowFiles anywhere on that node.
};

/// A send that NiFi has committed.
struct SendResult {
    std::string peer{};
    Transport transport = Transport::http;
    bool destination_full = false;  ///< This batch filled the queue. The client pauses before it sends there again.
};

}  // namespace s2s
