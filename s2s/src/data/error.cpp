#include <s2s/error.hpp>

namespace s2s {

std::string_view to_string(ErrorCode code) noexcept {
    switch (code) {
        case ErrorCode::bad_config: return "bad_config";
        case ErrorCode::bad_record: return "bad_record";
        case ErrorCode::missing_value: return "missing_value";
        case ErrorCode::too_large: return "too_large";
        case ErrorCode::misuse: return "misuse";
        case ErrorCode::cancelled: return "cancelled";
        case ErrorCode::io_error: return "io_error";
        case ErrorCode::unreachable: return "unreachable";
        case ErrorCode::timeout: return "timeout";
        case ErrorCode::connection_lost: return "connection_lost";
        case ErrorCode::protocol_error: return "protocol_error";
        case ErrorCode::checksum_mismatch: return "checksum_mismatch";
        case ErrorCode::server_error: return "server_error";
        case ErrorCode::tls_error: return "tls_error";
        case ErrorCode::login_failed: return "login_failed";
        case ErrorCode::forbidden: return "forbidden";
        case ErrorCode::unknown_port: return "unknown_port";
        case ErrorCode::port_stopped: return "port_stopped";
        case ErrorCode::destination_full: return "destination_full";
        case ErrorCode::unknown_topic: return "unknown_topic";
    }
    return "unknown";
}

std::string_view to_string(Outcome outcome) noexcept {
    switch (outcome) {
        case Outcome::committed: return "committed";
        case Outcome::not_committed: return "not_committed";
        case Outcome::unknown: break;
    }
    return "unknown";
}

Error::Error(ErrorCode code, const std::string& message, Outcome outcome)
    : std::runtime_error{message}, code_{code}, outcome_{outcome} {}

bool Error::transient() const noexcept {
    switch (code_) {
        case ErrorCode::unreachable:
        case ErrorCode::timeout:
        case ErrorCode::connection_lost:
        case ErrorCode::checksum_mismatch:
        case ErrorCode::server_error:
        case ErrorCode::port_stopped:
        case ErrorCode::destination_full: return true;
        default: return false;
    }
}

}  // namespace s2s
