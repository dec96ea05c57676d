#include "wire/port_refusal.hpp"

#include <s2s/core/text.hpp>

namespace s2s::core {

std::string describe(const Port& port) {
    return (port.type == PortType::input ? "input port " : "output port ") + in_quotes(port.name);
}

std::string_view policy_of(PortType type) noexcept {
    return type == PortType::input ? "\"receive data via site-to-site\"" : "\"send data via site-to-site\"";
}

bool is_port_refusal(ResponseCode code) noexcept {
    return code == ResponseCode::unknown_port || code == ResponseCode::port_not_in_valid_state ||
           code == ResponseCode::destination_full || code == ResponseCode::unauthorized;
}

Error port_refusal(const Response& response, const Port& port, const std::string& peer, const std::string& identity) {
    const auto subject = describe(port) + " on " + peer;
    switch (response.code) {
        case ResponseCode::unknown_port:
            return {ErrorCode::unknown_port, "The " + subject + " is gone, or that node has another flow."};
        case ResponseCode::port_not_in_valid_state:
            return {ErrorCode::port_stopped, "The " + subject + " is not running. Connect and start it in NiFi."};
        case ResponseCode::destination_full:
            return {ErrorCode::destination_full,
                    "The queue behind the " + subject +
                        " is full. Start what reads it in NiFi, or raise its back pressure threshold."};
        case ResponseCode::unauthorized: return missing_port_policy(port, peer, identity);
        default:
            return {ErrorCode::protocol_error, peer + " refuses the handshake with code " +
                                                   std::to_string(static_cast<int>(response.code)) + ", " +
                                                   in_quotes(response.message) + ". Check that it is a NiFi."};
    }
}

Error missing_port_policy(const Port& port, const std::string& peer, const std::string& identity) {
    return {ErrorCode::forbidden, peer + " does not let " + identity + " use the " + describe(port) +
                                      ". In NiFi, add that user to the port's policy " +
                                      std::string{policy_of(port.type)} + "."};
}

}  // namespace s2s::core
