#include "doctor/server_checks.hpp"

#include "doctor/findings.hpp"

#include <s2s/core/host.hpp>
#include <s2s/core/text.hpp>

namespace s2s::bridge {

std::string describe_own_port(const Route& route) {
    const auto& port = route.listen.value();
    return (reads_kafka(route) ? "The output port " : "The input port ") + core::in_quotes(port.name) + " has the id " +
           port.id + ".";
}

std::vector<core::Finding> diagnose_server(const ServerOptions& options, const std::vector<Route>& routes) {
    Findings findings;
    try {
        findings.ok("bind", "The bridge can listen at " + core::open_host(Context{}, options)->url() + ".");
    } catch (const Error& error) {
        findings.warn("bind", error.what() + std::string{" If this bridge is running there, all is well."});
    }
    if (!core::uses_tls(options) && options.allow_plaintext) {
        findings.warn("tls", "Anyone who can reach the bridge can send and take data. Set server.tls.");
    }
    for (const auto& route : routes) {
        if (route.listen) findings.ok("port", describe_own_port(route));
    }
    return findings.all();
}

}  // namespace s2s::bridge
