#pragma once

#include <s2s/context.hpp>
#include <s2s/error.hpp>
#include <s2s/options.hpp>
#include <s2s/site_info.hpp>

#include <optional>
#include <string>
#include <vector>

// What the doctors and `s2s cert` stand on. These calls block, and move no data.

namespace s2s::core {

struct Finding {
    enum class Level { ok, warning, failed };

    Level level = Level::ok;
    std::string check{};    ///< A word or two: "name", "tcp", "tls", "identity", "port".
    std::string message{};  ///< What was found and, unless all is well, the fix.
    std::optional<ErrorCode> code{};
};

struct WantedPort {
    std::string name{};            ///< Or its id.
    std::optional<PortType> type;  ///< Nothing means either.
    bool exactly_once = false;     ///< If so, the connections into it are looked at too.
};

/// Walks from the settings to every peer and port, and stops where going on makes no sense. It does not throw for
/// what it finds. With no wanted ports, it looks at all that NiFi lists.
std::vector<Finding> diagnose(const Context& context, const ClientOptions& options,
                              const std::vector<WantedPort>& wanted);

/// A line for each finding, as both doctors print them.
std::string format_findings(const std::vector<Finding>& findings);

struct Certificate {
    std::string pem{};
    std::string subject{};  ///< As NiFi writes an identity: `CN=a, OU=b`.
    std::string issuer{};
    std::vector<std::string> names{};  ///< The host names and addresses that it covers.
    std::string sha256{};              ///< Upper-case hex pairs with colons between.
    std::string not_after{};           ///< As 2030-01-31T12:00:00Z.
    long days_left = 0;
};

/// The certificate that these settings present, if any. Throws `bad_config`.
std::optional<Certificate> own_certificate(const TlsOptions& options);

/// The chain that the first URL to answer presents, leaf first, and not verified. No credential is sent.
std::vector<Certificate> fetch_certificates(const Context& context, const ClientOptions& options);

}  // namespace s2s::core
