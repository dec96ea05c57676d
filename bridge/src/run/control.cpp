#include "run/control.hpp"

#include <s2s/core/text.hpp>

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstddef>

// Each side sends one message of fields that end with a zero byte. A request is the command, then its arguments.
// An answer is "done", "not held" or "failed", then a message.

namespace s2s::bridge {
namespace {

using Fields = std::vector<std::string>;

/// Bridges of one name take the first of these that is free.
constexpr std::string_view slots = "0123456789abcdefghijklmnopqrstuv";
constexpr std::size_t longest_message = 8192;
constexpr timeval request_time{.tv_sec = 2, .tv_usec = 0};
constexpr timeval answer_time{.tv_sec = 60, .tv_usec = 0};

Descriptor open_socket() {
    return Descriptor{socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0)};
}

/// `call` is `bind` or `connect`. A bridge's name is short enough to fit.
template <class Call>
bool at_slot(Call call, const Descriptor& socket, const std::string& bridge, char slot) {
    sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
    const auto size = ("s2s/" + bridge + '/' + slot).copy(address.sun_path + 1, sizeof address.sun_path - 1);
    return call(socket.get(), reinterpret_cast<const sockaddr*>(&address),
                static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 + size)) == 0;
}

void limit_waits(const Descriptor& socket, const timeval& limit) {
    for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO}) {
        setsockopt(socket.get(), SOL_SOCKET, option, &limit, sizeof limit);
    }
}

bool peer_is_us_or_root(const Descriptor& socket) {
    ucred peer{};
    socklen_t size = sizeof peer;
    return getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
           (peer.uid == geteuid() || peer.uid == 0);
}

void send_fields(const Descriptor& socket, const Fields& fields) {
    std::string message;
    for (const auto& field : fields) message.append(field).push_back('\0');
    send(socket.get(), message.data(), message.size(), MSG_NOSIGNAL);
}

/// None, if no message came.
Fields receive_fields(const Descriptor& socket) {
    std::string buffer(longest_message, '\0');
    buffer.resize(std::max<ssize_t>(recv(socket.get(), buffer.data(), buffer.size(), 0), 0));
    Fields fields;
    for (std::size_t start = 0, end = 0; (end = buffer.find('\0', start)) != std::string::npos; start = end + 1) {
        fields.push_back(buffer.substr(start, end - start));
    }
    return fields;
}

Fields answer_to(const Fields& request, const ControlSocket::Handler& handler) {
    if (request.size() != 4 || request[0] != "skip") {
        return {"failed", "The bridge cannot read the request. Use the release that it runs."};
    }
    const auto result = handler({request[1], request[2], request[3]});
    if (result) return {"done", ""};
    return {result.error().code() == ErrorCode::misuse ? "not held" : "failed", result.error().what()};
}

}  // namespace

Descriptor::~Descriptor() {
    if (number_ >= 0) close(number_);
}

void request_skip(const std::string& bridge, const SkipRequest& request) {
    Error refusal{ErrorCode::unreachable, "No bridge named " + core::in_quotes(bridge) +
                                              " runs here as this user. Run the command on its host or in its "
                                              "container, as its user or as root."};
    for (const char slot : slots) {
        const auto socket = open_socket();
        limit_waits(socket, answer_time);
        if (!at_slot(connect, socket, bridge, slot) || (geteuid() != 0 && !peer_is_us_or_root(socket))) continue;
        send_fields(socket, {"skip", request.route, request.record, request.folder});
        const auto answer = receive_fields(socket);
        if (answer.size() != 2) continue;
        if (answer[0] == "done") return;
        const auto message = core::printable(answer[1], longest_message);
        if (answer[0] == "failed") throw Error{ErrorCode::server_error, message};
        refusal = Error{ErrorCode::misuse, message};
    }
    throw Error{refusal};
}

ControlSocket::ControlSocket(const std::string& bridge, Handler handler, const stream::Log& log)
    : handler_{std::move(handler)}, listener_{open_socket()} {
    const auto takes = [&](char slot) { return at_slot(bind, listener_, bridge, slot); };
    if (std::ranges::any_of(slots, takes) && listen(listener_.get(), 4) == 0) {
        thread_ = std::jthread{[this] { serve(); }};
    } else {
        log(LogLevel::warning,
            "the command \"skip\" cannot reach this bridge: " + std::generic_category().message(errno));
    }
}

ControlSocket::~ControlSocket() {
    shutdown(listener_.get(), SHUT_RDWR);
}

void ControlSocket::serve() const {
    for (;;) {
        const Descriptor caller{accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)};
        if (caller.get() < 0) {
            if (errno == EINVAL) return;
            // Such as for want of descriptors, which passes.
            std::this_thread::sleep_for(std::chrono::milliseconds{100});
        } else if (peer_is_us_or_root(caller)) {
            limit_waits(caller, request_time);
            send_fields(caller, answer_to(receive_fields(caller), handler_));
        }
    }
}

}  // namespace s2s::bridge
