#include "exit_status.hpp"

namespace s2s::cli {

ExitStatus exit_status_for(const Error& error) noexcept {
    if (error.outcome() == Outcome::unknown) return ExitStatus::outcome_unknown;
    if (error.transient()) return ExitStatus::try_again;
    switch (error.code()) {
        case ErrorCode::bad_config: return ExitStatus::bad_usage;
        case ErrorCode::bad_record: return ExitStatus::bad_data;
        case ErrorCode::tls_error:
        case ErrorCode::login_failed:
        case ErrorCode::forbidden:
        case ErrorCode::unknown_port: return ExitStatus::refused;
        default: return ExitStatus::failure;
    }
}

}  // namespace s2s::cli
