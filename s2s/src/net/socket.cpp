#include "net/socket.hpp"

#include <s2s/core/units.hpp>

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/uio.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace s2s::core {
namespace {

std::string reason_of(int error) {
    return std::generic_category().message(error);
}

void set_option(int descriptor, int level, int option, int value) noexcept {
    setsockopt(descriptor, level, option, &value, sizeof value);
}

void remove_front(Socket::Runs& runs, std::size_t size) noexcept {
    for (auto& run : runs) {
        const auto taken = std::min(size, run.size());
        run.remove_prefix(taken);
        size -= taken;
    }
}

}  // namespace

Socket::Socket(int descriptor, std::string peer, Duration timeout)
    : descriptor_{descriptor}, peer_{std::move(peer)}, timeout_{timeout} {
    set_option(descriptor, IPPROTO_TCP, TCP_NODELAY, 1);
}

Task<std::unique_ptr<Socket>> Socket::connect(Address address, Duration connect_timeout, Duration timeout) {
    constexpr std::size_t most_addresses = 4;
    auto candidates = co_await resolve(address.host, address.port, connect_timeout);
    candidates.resize(std::min(candidates.size(), most_addresses));
    std::string cause;
    for (const auto& candidate : candidates) {
        const int descriptor = ::socket(candidate.bytes.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
        int error = descriptor < 0 ? errno : 0;
        if (error == 0) {
            auto socket = std::make_unique<Socket>(descriptor, address.text(), timeout);
            if (::connect(descriptor, reinterpret_cast<const sockaddr*>(&candidate.bytes), candidate.size) != 0) {
                error = errno;
            }
            if (error == EINPROGRESS) {
                const auto deadline = Clock::now() + connect_timeout;
                const bool in_time = co_await socket->ready(Readiness::writable, socket->write_alarm_, deadline);
                socklen_t size = sizeof error;
                if (in_time) getsockopt(descriptor, SOL_SOCKET, SO_ERROR, &error, &size);
            }
            if (error == 0) co_return socket;
        }
        // A name often has an IPv6 address that this machine cannot use. The other one's fault is the one to tell.
        if (cause.empty() || candidate.bytes.ss_family == AF_INET) {
            cause = error == EINPROGRESS ? "no answer in " + format_duration(connect_timeout) : reason_of(error);
        }
    }
    throw Error{ErrorCode::unreachable, "Cannot connect to " + address.text() + ": " + cause +
                                            ". Check that it is running, and that no firewall is in the way."};
}

Task<void> Socket::start_tls(const TlsContext& context, const Address& name, std::string peer) {
    peer_ = std::move(peer);
    tls_name_ = name.host;
    has_answered_ = false;
    tls_ = context.session(descriptor_.number(), name);
    return shake_hands();
}

Task<void> Socket::accept_tls(const TlsContext& context) {
    tls_ = context.accepting(descriptor_.number());
    return shake_hands();
}

Task<void> Socket::shake_hands() {
    const auto give_up = deadline();
    while (true) {
        ERR_clear_error();
        const auto step = tls_step(SSL_do_handshake(tls_.get()));
        if (step.moved > 0) co_return;
        if (!step.blocked) throw closed();
        const bool in_time = co_await ready(*step.blocked, read_alarm_, give_up);
        if (!in_time) throw silent();
    }
}

Task<std::size_t> Socket::read_some(std::span<char> buffer, Time deadline) {
    if (has_had_its_turn(0)) co_await yield();
    while (true) {
        const auto step = receive(buffer, false);
        if (!step.blocked) {
            has_answered_ = has_answered_ || step.moved > 0;
            moved_without_waiting_ += step.moved;
            co_return step.moved;
        }
        if (gather_for_.count() > 0 && step.blocked == Readiness::readable) {
            co_await gather();
            continue;
        }
        if (prompt_acks_) set_option(descriptor_.number(), IPPROTO_TCP, TCP_QUICKACK, 1);
        const bool in_time = co_await ready(*step.blocked, read_alarm_, deadline);
        if (!in_time) throw silent();
    }
}

/// While nothing is acknowledged, a peer that follows Nagle joins its small messages, which saves it work too.
Task<void> Socket::gather() {
    constexpr int worth_waking_for = 192 << 10;
    const auto descriptor = descriptor_.number();
    const auto until = Clock::now() + std::exchange(gather_for_, {});
    set_option(descriptor, IPPROTO_TCP, TCP_QUICKACK, 0);
    set_option(descriptor, SOL_SOCKET, SO_RCVLOWAT, worth_waking_for);
    std::ignore = co_await ready(Readiness::readable, read_alarm_, until);
    set_option(descriptor, SOL_SOCKET, SO_RCVLOWAT, 1);
    set_option(descriptor, IPPROTO_TCP, TCP_QUICKACK, 1);
}

Task<void> Socket::write(Runs runs) {
    while (!std::ranges::all_of(runs, &std::string_view::empty)) {
        const auto step = send(runs);
        remove_front(runs, step.moved);
        if (step.blocked) {
            const bool in_time = co_await ready(*step.blocked, write_alarm_, deadline());
            if (!in_time) throw silent();
        } else if (step.moved == 0) {
            throw closed();
        } else if (has_had_its_turn(step.moved)) {
            co_await yield();
        }
    }
    // A server has thousands of connections that are idle.
    if (tls_ && SSL_is_server(tls_.get()) == 1) std::string{}.swap(record_);
}

void Socket::write_if_possible(std::string_view bytes) noexcept {
    if (tls_) {
        SSL_write(tls_.get(), bytes.data(), static_cast<int>(bytes.size()));
        ERR_clear_error();
    } else {
        ::send(descriptor_.number(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    }
}

void Socket::end_writing() noexcept {
    if (tls_) {
        SSL_shutdown(tls_.get());
        ERR_clear_error();
    }
    ::shutdown(descriptor_.number(), SHUT_WR);
}

bool Socket::has_input() {
    std::array<char, 1> byte{};
    try {
        return !receive(byte, true).blocked;
    } catch (const Error&) {
        return true;
    }
}

Socket::Step Socket::receive(std::span<char> buffer, bool peek) {
    if (!tls_) {
        return plain_step(recv(descriptor_.number(), buffer.data(), buffer.size(), peek ? MSG_PEEK : 0),
                          Readiness::readable);
    }
    ERR_clear_error();
    return tls_step((peek ? SSL_peek : SSL_read)(tls_.get(), buffer.data(), static_cast<int>(buffer.size())));
}

Socket::Step Socket::send(const Runs& runs) {
    if (tls_) {
        const auto record = next_record(runs);
        ERR_clear_error();
        // OpenSSL's write raises SIGPIPE on a closed socket, which this thread blocks.
        return tls_step(SSL_write(tls_.get(), record.data(), static_cast<int>(record.size())));
    }
    std::array<iovec, std::tuple_size_v<Runs>> parts{};
    std::ranges::transform(runs, parts.begin(),
                           [](auto run) { return iovec{const_cast<char*>(run.data()), run.size()}; });
    msghdr message{};
    message.msg_iov = parts.data();
    message.msg_iovlen = parts.size();
    return plain_step(sendmsg(descriptor_.number(), &message, MSG_NOSIGNAL), Readiness::writable);
}

/// Short runs are joined, or each would cost a record and a packet. The same runs give the same bytes at the same
/// place, which OpenSSL demands of a write that is tried again.
std::string_view Socket::next_record(const Runs& runs) {
    constexpr std::size_t record_size = SSL3_RT_MAX_PLAIN_LENGTH;
    record_.clear();
    for (const auto run : runs) {
        if (record_.empty() && run.size() >= record_size) return run.substr(0, record_size);
        record_ += run.substr(0, record_size - record_.size());
    }
    return record_;
}

Socket::Step Socket::plain_step(ssize_t result, Readiness readiness) const {
    if (result >= 0) return {.moved = static_cast<std::size_t>(result)};
    if (errno == EAGAIN) return {.blocked = readiness};
    throw closed(reason_of(errno));
}

Socket::Step Socket::tls_step(int result) {
    const int system_error = errno;
    switch (SSL_get_error(tls_.get(), result)) {
        case SSL_ERROR_NONE: return {.moved = static_cast<std::size_t>(result)};
        case SSL_ERROR_WANT_READ: return {.blocked = Readiness::readable};
        case SSL_ERROR_WANT_WRITE: return {.blocked = Readiness::writable};
        case SSL_ERROR_ZERO_RETURN: return {};
        default: break;
    }
    if (ERR_peek_error() == 0 && !has_answered_) {
        // A write can fail on the reset that follows an alert. The alert still waits to be read.
        std::array<char, 1> byte{};
        SSL_peek(tls_.get(), byte.data(), 1);
    }
    if (const auto explained = explain_tls_failure(*tls_, peer_, tls_name_)) throw Error{*explained};
    throw closed(system_error == ECONNRESET || system_error == EPIPE ? reason_of(system_error) : "");
}

Task<bool> Socket::ready(Readiness readiness, Alarm& alarm, Time deadline) {
    moved_without_waiting_ = 0;
    Suspension suspension;
    descriptor_.when(readiness, suspension.waker());
    alarm.set(deadline, suspension.waker());
    co_return co_await suspension;
}

/// A peer that never makes us wait must not keep the thread from everyone else.
bool Socket::has_had_its_turn(std::size_t moved) noexcept {
    constexpr std::size_t turn = 1U << 20U;
    moved_without_waiting_ += moved;
    if (moved_without_waiting_ < turn) return false;
    moved_without_waiting_ = 0;
    return true;
}

Error Socket::closed(const std::string& cause) const {
    auto message = peer_ + " closed the connection" + (cause.empty() ? "" : " (" + cause + ")");
    if (has_answered_) return {ErrorCode::connection_lost, message + ". Unless it stopped, its nifi-app.log says why."};
    message += " without an answer. Unless it is stopping or starting: ";
    return {ErrorCode::connection_lost, message + (tls_ ? client_certificate_advice(*tls_) : "It may expect TLS.")};
}

Error Socket::silent() const {
    return {ErrorCode::timeout,
            peer_ + " did not respond within " + format_duration(timeout_) + ". If it is only slow, raise timeout."};
}

}  // namespace s2s::core
