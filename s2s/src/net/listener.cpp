#include "net/listener.hpp"

#include <netdb.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace s2s::core {
namespace {

sockaddr* generic(SocketAddress& address) noexcept {
    return reinterpret_cast<sockaddr*>(&address.bytes);
}

Address address_of(SocketAddress& address) {
    std::array<char, NI_MAXHOST> host{};
    std::array<char, NI_MAXSERV> port{"0"};
    getnameinfo(generic(address), address.size, host.data(), host.size(), port.data(), port.size(),
                NI_NUMERICHOST | NI_NUMERICSERV);
    std::string_view text{host.data()};
    // This is how an IPv4 caller looks to a listener on [::].
    if (constexpr std::string_view mapped = "::ffff:"; text.starts_with(mapped) && text.find('.') != text.npos) {
        text.remove_prefix(mapped.size());
    }
    return {std::string{text}, static_cast<std::uint16_t>(std::stoul(port.data()))};
}

Address local_address(int descriptor) {
    SocketAddress local{.size = sizeof local.bytes};
    getsockname(descriptor, generic(local), &local.size);
    return address_of(local);
}

}  // namespace

Listener::Listener(const Address& address, std::string_view setting) {
    addrinfo wanted{};
    wanted.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV;
    wanted.ai_socktype = SOCK_STREAM;
    addrinfo* found = nullptr;
    errno = EADDRNOTAVAIL;
    if (getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &wanted, &found) == 0) {
        number_ = ::socket(found->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    }
    const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owned{found, freeaddrinfo};
    // A restart must not wait for the last run's connections to time out.
    const int on = 1;
    constexpr int as_many_as_the_kernel_allows = 65'535;
    if (number_ < 0 || setsockopt(number_, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
        ::bind(number_, found->ai_addr, found->ai_addrlen) != 0 ||
        ::listen(number_, as_many_as_the_kernel_allows) != 0) {
        const auto cause = std::generic_category().message(errno);
        if (number_ >= 0) ::close(number_);
        throw Error{ErrorCode::io_error, "Cannot listen on " + address.text() + ": " + cause + ". Set " +
                                             std::string{setting} + " to a free port at an address of this machine."};
    }
    address_ = local_address(number_);
}

Listener::~Listener() {
    if (!descriptor_) ::close(number_);
}

Task<Listener::Accepted> Listener::accept(Duration timeout) {
    if (!descriptor_) descriptor_.emplace(number_);
    while (true) {
        SocketAddress from{.size = sizeof from.bytes};
        const int accepted = ::accept4(number_, generic(from), &from.size, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (accepted >= 0) {
            auto remote = address_of(from);
            auto socket = std::make_unique<Socket>(accepted, remote.text(), timeout);
            co_return Accepted{std::move(socket), std::move(remote), local_address(accepted)};
        }
        if (errno == ECONNABORTED) continue;
        if (errno != EAGAIN) {
            throw Error{ErrorCode::io_error, "Cannot accept a connection: " + std::generic_category().message(errno) +
                                                 ". Raise the limit on open files, or lower limits.connections."};
        }
        Suspension suspension;
        descriptor_->when(Readiness::readable, suspension.waker());
        std::ignore = co_await suspension;
    }
}

}  // namespace s2s::core
