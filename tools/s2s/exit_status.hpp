#pragma once

#include <s2s/error.hpp>

namespace s2s::cli {

/// Scripts depend on these numbers.
enum class ExitStatus {
    done = 0,
    failure = 1,
    bad_usage = 2,
    try_again = 3,
    refused = 4,
    outcome_unknown = 5,
    bad_data = 6,
};

ExitStatus exit_status_for(const Error& error) noexcept;

}  // namespace s2s::cli
