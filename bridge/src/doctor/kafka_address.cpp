#include "doctor/kafka_checks.hpp"

#include <s2s/core/text.hpp>

#include <netdb.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace s2s::bridge {
namespace {

/// Gives 0, or why the address takes no connection.
int try_connect(const addrinfo& address) {
    const int socket = ::socket(address.ai_family, address.ai_socktype | SOCK_CLOEXEC, address.ai_protocol);
    if (socket < 0) return errno;
    const timeval limit{.tv_sec = 5, .tv_usec = 0};
    const bool connected = setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit) == 0 &&
                           connect(socket, address.ai_addr, address.ai_addrlen) == 0;
    const int error = connected ? 0 : errno;
    close(socket);
    return error == EINPROGRESS ? ETIMEDOUT : error;
}

}  // namespace

bool check_address(const std::string& address, const std::string& fix, Findings& findings) {
    const auto colon = address.rfind(':');
    const auto host = address.starts_with('[') ? address.substr(1, colon - 2) : address.substr(0, colon);
    addrinfo hints{};
    hints.ai_socktype = SOCK_STREAM;
    addrinfo* found = nullptr;
    if (const int error = getaddrinfo(host.c_str(), address.substr(colon + 1).c_str(), &hints, &found)) {
        findings.fail("name", ErrorCode::unreachable,
                      core::printable(host) + " does not resolve (" + gai_strerror(error) + "). " + fix);
        return false;
    }
    const Owned<addrinfo, freeaddrinfo> addresses{found};
    findings.ok("name", core::printable(host) + " resolves.");

    int error = 0;
    for (const auto* each = addresses.get(); each != nullptr; each = each->ai_next) {
        error = try_connect(*each);
        if (error != 0) continue;
        findings.ok("tcp", core::printable(address) + " takes connections.");
        return true;
    }
    findings.fail("tcp", ErrorCode::unreachable,
                  core::printable(address) + " takes no connection (" + std::generic_category().message(error) +
                      "). Is the broker up, and the firewall open? " + fix);
    return false;
}

}  // namespace s2s::bridge
