#pragma once

#include <s2s/export.h>

#include <stdexcept>
#include <string>
#include <string_view>

namespace s2s {

/// What went wrong. The numbers and names are shared by C++, C, `--json` output and the bridge, and never change.
enum class ErrorCode {
    bad_config = 1,          ///< A setting is wrong. Nothing was tried.
    bad_record = 2,          ///< This record can never be delivered as it is.
    missing_value = 3,       ///< A record lacks an attribute that a route needs.
    too_large = 4,           ///< Something is over a stated limit.
    misuse = 5,              ///< A call was made in the wrong state or on the wrong thread.
    cancelled = 6,           ///< The caller gave up.
    io_error = 7,            ///< A local file or resource failed.
    unreachable = 8,         ///< A name does not resolve, or nothing accepts the connection.
    timeout = 9,             ///< The peer went silent.
    connection_lost = 10,    ///< The peer closed the connection, or forgot the transaction.
    protocol_error = 11,     ///< The peer's answer is not Site-to-Site.
    checksum_mismatch = 12,  ///< Data changed on its way.
    server_error = 13,       ///< The peer reported a failure of its own.
    tls_error = 14,          ///< A certificate was refused, by either side, or only one side speaks TLS.
    login_failed = 15,       ///< A password or token is missing or wrong.
    forbidden = 16,          ///< The peer knows who we are, and a policy or setting of its own says no.
    unknown_port = 17,
    port_stopped = 18,
    destination_full = 19,
    unknown_topic = 20,
};

/// How a transaction ended.
enum class Outcome {
    committed,
    not_committed,  ///< Certainly rolled back: sending again repeats nothing, and pulled data comes again.
    unknown,        ///< The link broke after we confirmed. NiFi may have committed, and cannot be asked.
};

/// The code as it is spelled above.
S2S_API std::string_view to_string(ErrorCode code) noexcept;
S2S_API std::string_view to_string(Outcome outcome) noexcept;

/// The one exception that the library throws. `what()` names the cause and the fix, and holds no secret or content.
class S2S_API Error : public std::runtime_error {
public:
    Error(ErrorCode code, const std::string& message, Outcome outcome = Outcome::not_committed);

    [[nodiscard]] ErrorCode code() const noexcept { return code_; }
    [[nodiscard]] Outcome outcome() const noexcept { return outcome_; }

    /// Whether the same call may succeed later with nothing changed on this side or in NiFi's security settings.
    [[nodiscard]] bool transient() const noexcept;

private:
    ErrorCode code_;
    Outcome outcome_;
};

}  // namespace s2s
