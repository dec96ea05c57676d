#pragma once

#include <s2s/error.hpp>

#include <optional>

// Whose fault an error is, which decides what is tried next.

namespace s2s::core {

/// The node is down, or the way to it is.
inline bool is_absence(const Error& error) noexcept {
    const auto code = error.code();
    return code == ErrorCode::unreachable || code == ErrorCode::timeout || code == ErrorCode::connection_lost;
}

/// The node works, and its port cannot be used.
inline bool is_about_port(const Error& error) noexcept {
    const auto code = error.code();
    return code == ErrorCode::unknown_port || code == ErrorCode::port_stopped || code == ErrorCode::destination_full;
}

/// No other node would do better.
inline bool is_ours(const Error& error) noexcept {
    const auto code = error.code();
    return code == ErrorCode::bad_config || code == ErrorCode::bad_record || code == ErrorCode::too_large ||
           code == ErrorCode::misuse || code == ErrorCode::cancelled || code == ErrorCode::io_error;
}

/// Of several nodes' errors, one from a node that answered says more than one from a node that is down.
inline void keep_most_telling(std::optional<Error>& kept, const Error& error) {
    const auto rank = [](const Error& ranked) { return is_about_port(ranked) ? 2 : is_absence(ranked) ? 0 : 1; };
    if (!kept || rank(error) > rank(*kept)) kept = error;
}

}  // namespace s2s::core
