#pragma once

#include <s2s/stream/connector.hpp>

#include <string>
#include <thread>
#include <utility>

// How a command reaches the bridges that run on this host: by sockets in Linux's abstract namespace, which need no
// disk. Each side deals only with its own user and with root.

namespace s2s::bridge {

struct SkipRequest {
    std::string route{};
    std::string record{};
    std::string folder{};  ///< Absolute. Empty, to discard the record.
};

/// Asks each bridge of this name in turn, until one is held at the record. Throws `Error`.
void request_skip(const std::string& bridge, const SkipRequest& request);

class Descriptor {
public:
    explicit Descriptor(int number) noexcept : number_{number} {}
    Descriptor(Descriptor&& other) noexcept : number_{std::exchange(other.number_, -1)} {}
    Descriptor& operator=(Descriptor&&) = delete;
    ~Descriptor();

    [[nodiscard]] int get() const noexcept { return number_; }

private:
    int number_;
};

/// Serves one request at a time, on a thread of its own.
class ControlSocket {
public:
    using Handler = std::function<Result<void>(const SkipRequest&)>;

    /// A bridge can run without it, so a failure is only logged.
    ControlSocket(const std::string& bridge, Handler handler, const stream::Log& log);
    ~ControlSocket();

private:
    void serve() const;

    Handler handler_;
    Descriptor listener_;
    std::jthread thread_;
};

}  // namespace s2s::bridge
