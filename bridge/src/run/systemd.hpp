#pragma once

#include "run/control.hpp"

#include <sys/socket.h>
#include <sys/un.h>

#include <cstdlib>

namespace s2s::bridge {

/// One datagram of sd_notify(3), which is not worth libsystemd in a container or a tarball.
inline void tell_systemd(std::string_view state) {
    const char* path = std::getenv("NOTIFY_SOCKET");
    if (path == nullptr) return;
    sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
    const auto size = std::string_view{path}.copy(address.sun_path, sizeof address.sun_path);
    if (*path == '@') address.sun_path[0] = '\0';
    const Descriptor sender{socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0)};
    sendto(sender.get(), state.data(), state.size(), MSG_NOSIGNAL | MSG_DONTWAIT,
           reinterpret_cast<const sockaddr*>(&address), static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + size));
}

}  // namespace s2s::bridge
