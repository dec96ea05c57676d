#pragma once

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <stdexcept>
#include <string>

namespace s2s {

/// A port on loopback that refuses connections, or takes them and says nothing.
class LoopbackPort {
public:
    enum class Kind { refusing, silent };

    explicit LoopbackPort(Kind kind) {
        sockaddr_in address{.sin_family = AF_INET, .sin_port = 0, .sin_addr = {htonl(INADDR_LOOPBACK)}, .sin_zero = {}};
        auto* generic = reinterpret_cast<sockaddr*>(&address);
        socklen_t size = sizeof address;
        if (::bind(socket_, generic, size) != 0 || ::getsockname(socket_, generic, &size) != 0 ||
            (kind == Kind::silent && ::listen(socket_, 8) != 0)) {
            throw std::runtime_error{"no port on loopback"};
        }
        url_ = "http://127.0.0.1:" + std::to_string(ntohs(address.sin_port)) + "/nifi";
    }
    LoopbackPort(const LoopbackPort&) = delete;
    ~LoopbackPort() {
        ::close(connection_);
        ::close(socket_);
    }

    [[nodiscard]] const std::string& url() const { return url_; }
    void wait_for_connection() { connection_ = ::accept(socket_, nullptr, nullptr); }

private:
    int socket_ = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    int connection_ = -1;
    std::string url_;
};

}  // namespace s2s
