#include "server/port.hpp"

#include <s2s/core/host.hpp>
#include <s2s/core/text.hpp>

#include "server/uuid.hpp"
#include "wire/port_refusal.hpp"

namespace s2s::core {

std::string port_id(const ServerPort& port, PortType type) {
    // Agents are configured with these ids, so the way that they follow from names must never change.
    if (port.id.empty()) return uuid_of_name((type == PortType::input ? "s2s:input:" : "s2s:output:") + port.name);
    if (const auto uuid = parse_uuid(trim(port.id))) return to_text(*uuid);
    throw Error{ErrorCode::bad_config,
                in_quotes(port.id) + " is no UUID. Write one such as 8f3b248f-d493-4269-b317-36f85719f480."};
}

ServedPort::ServedPort(const ServerPort& port, PortType type)
    : name_{port.name}, type_{type}, id_{port_id(port, type)}, identities_{port.identities} {
    if (trim(name_).empty() || !is_utf8(name_)) {
        throw Error{ErrorCode::bad_config, in_quotes(name_) + " is no name for a port. Write some UTF-8 text."};
    }
}

Port ServedPort::listing() const {
    return {id_, name_, type_, state_ == PortState::stopped ? "STOPPED" : "RUNNING"};
}

void ServedPort::check_running() const {
    if (state_ == PortState::stopped) {
        throw Error{ErrorCode::port_stopped, "The " + describe(listing()) + " is stopped."};
    }
    if (state_ == PortState::full && type_ == PortType::input) {
        throw Error{ErrorCode::destination_full, "The " + describe(listing()) + " is full."};
    }
}

std::optional<Fault> ServedPort::take_fault() {
    if (!faults_ || faults_->empty()) return std::nullopt;
    const auto fault = faults_->front();
    faults_->pop_front();
    return fault;
}

Response response_to(const Error& error) {
    switch (error.code()) {
        case ErrorCode::unknown_port: return {ResponseCode::unknown_port, error.what()};
        case ErrorCode::port_stopped: return {ResponseCode::port_not_in_valid_state, error.what()};
        case ErrorCode::destination_full: return {ResponseCode::destination_full, error.what()};
        case ErrorCode::forbidden: return {ResponseCode::unauthorized, error.what()};
        case ErrorCode::checksum_mismatch: return {ResponseCode::bad_checksum, error.what()};
        default: return {ResponseCode::abort, error.what()};
    }
}

}  // namespace s2s::core
