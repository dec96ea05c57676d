#include "fake/listener.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <system_error>

namespace s2s::fake {

void Stream::fill() {
    std::array<char, 65536> buffer{};
    const auto size = recv(descriptor_, buffer.data(), buffer.size(), 0);
    if (size <= 0) throw Closed{};
    input_.append(buffer.data(), static_cast<std::size_t>(size));
}

std::string Stream::read(std::size_t size) {
    while (input_.size() < size) fill();
    auto bytes = input_.substr(0, size);
    input_.erase(0, size);
    return bytes;
}

std::string Stream::read_line() {
    while (input_.find("\r\n") == std::string::npos) fill();
    auto line = read(input_.find("\r\n"));
    read(2);
    return line;
}

std::uint64_t Stream::read_number(std::size_t bytes) {
    std::uint64_t value = 0;
    for (const char byte : read(bytes)) value = value << 8U | static_cast<unsigned char>(byte);
    return value;
}

void Stream::write(std::string_view bytes) const {
    if (send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL) != std::ssize(bytes)) throw Closed{};
}

void Stream::stall() {
    while (true) {
        input_.clear();
        fill();
    }
}

Listener::Listener(std::function<void(Stream&)> serve)
    : serve_{std::move(serve)}, descriptor_{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)} {
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof address;
    if (bind(descriptor_, generic, size) != 0 || listen(descriptor_, SOMAXCONN) != 0 ||
        getsockname(descriptor_, generic, &size) != 0) {
        throw std::system_error{errno, std::generic_category()};
    }
    port_ = ntohs(address.sin_port);
    accepting_ = std::thread{[this] { accept_all(); }};
}

void Listener::accept_all() {
    for (int accepted = 0; (accepted = accept4(descriptor_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
        ++accepted_;
        const int on = 1;
        setsockopt(accepted, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
        const std::lock_guard lock{mutex_};
        served_.push_back({accepted, std::thread{[this, accepted] {
                               Stream stream{accepted};
                               try {
                                   serve_(stream);
                               } catch (const Closed&) {  // NOLINT(bugprone-empty-catch)
                               }
                               shutdown(accepted, SHUT_RDWR);
                           }}});
    }
}

void Listener::hang_up() {
    const std::lock_guard lock{mutex_};
    for (auto& served : served_) shutdown(served.descriptor, SHUT_RDWR);
    for (auto& served : served_) {
        served.thread.join();
        close(served.descriptor);
    }
    served_.clear();
}

void Listener::stop() {
    if (!accepting_.joinable()) return;
    shutdown(descriptor_, SHUT_RDWR);
    accepting_.join();
    close(descriptor_);
    hang_up();
}

std::string big_endian(std::uint64_t value, std::size_t bytes) {
    std::string text(bytes, '\0');
    for (; bytes > 0; value >>= 8U) text[--bytes] = static_cast<char>(value);
    return text;
}

}  // namespace s2s::fake
