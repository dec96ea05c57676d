#pragma once

#include "async/loop.hpp"
#include "net/tls.hpp"

#include <array>
#include <span>

namespace s2s::core {

/// A TCP connection, with or without TLS. One task may read while another writes.
///
/// It waits for readiness and then moves the bytes itself, so no buffer is in use after a task is cancelled.
/// OpenSSL works on the descriptor, which spares a copy and the 68 KiB a connection that Asio's TLS stream takes.
class Socket {
public:
    using Runs = std::array<std::string_view, 4>;

    /// Tries each address of the name for `connect_timeout`. Throws `unreachable`. `timeout` bounds all later waits.
    static Task<std::unique_ptr<Socket>> connect(Address address, Duration connect_timeout, Duration timeout);

    Socket(int descriptor, std::string peer, Duration timeout);

    /// From here on, errors name `peer`, which may lie beyond a proxy.
    Task<void> start_tls(const TlsContext& context, const Address& name, std::string peer);

    /// The server's side of the handshake.
    Task<void> accept_tls(const TlsContext& context);

    /// Gives zero at the end of the stream.
    Task<std::size_t> read_some(std::span<char> buffer, Time deadline);
    Task<void> write(Runs runs);

    /// For a goodbye, which is not worth waiting for.
    void write_if_possible(std::string_view bytes) noexcept;

    /// Tells the peer that nothing more comes, and goes on reading.
    void end_writing() noexcept;

    /// Whether bytes or a close are waiting to be read.
    [[nodiscard]] bool has_input();

    /// NiFi's RAW side holds each small message until the one before is acknowledged, which Linux puts off by 40 ms.
    void acknowledge_promptly() noexcept { prompt_acks_ = true; }

    /// The next read that finds nothing lets bytes gather for this long, unless many come, and so is not woken for each
    /// small message.
    void gather_for(Clock::duration pause) noexcept { gather_for_ = pause; }

    [[nodiscard]] Time deadline() const noexcept { return Clock::now() + timeout_; }
    [[nodiscard]] const std::string& peer() const noexcept { return peer_; }
    [[nodiscard]] const SSL* tls() const noexcept { return tls_.get(); }

    /// The error for an end of the stream that the protocol does not allow.
    [[nodiscard]] Error closed(const std::string& cause = {}) const;

private:
    /// The end of one system call: some bytes moved, or there is something to wait for, or neither at the end.
    struct Step {
        std::size_t moved = 0;
        std::optional<Readiness> blocked{};
    };

    Task<void> shake_hands();
    Task<void> gather();
    Step receive(std::span<char> buffer, bool peek);
    Step send(const Runs& runs);
    Step plain_step(ssize_t result, Readiness readiness) const;
    Step tls_step(int result);
    std::string_view next_record(const Runs& runs);
    Task<bool> ready(Readiness readiness, Alarm& alarm, Time deadline);
    [[nodiscard]] bool has_had_its_turn(std::size_t moved) noexcept;
    [[nodiscard]] Error silent() const;

    Descriptor descriptor_;
    TlsSession tls_{nullptr, nullptr};
    std::string peer_;
    std::string tls_name_;
    Duration timeout_;
    Alarm read_alarm_;
    Alarm write_alarm_;
    std::string record_;
    std::size_t moved_without_waiting_ = 0;
    Clock::duration gather_for_{};
    bool prompt_acks_ = false;
    bool has_answered_ = false;
};

}  // namespace s2s::core
