#pragma once

#include "net/socket.hpp"

#include <optional>

namespace s2s::core {

/// A listening TCP socket. It can be made on any thread, and from the first `accept` belongs to the I/O thread.
class Listener {
public:
    struct Accepted {
        std::unique_ptr<Socket> socket;
        Address remote;
        Address local;
    };

    /// Throws `io_error`, which names `setting`.
    Listener(const Address& address, std::string_view setting);
    Listener(const Listener&) = delete;
    Listener& operator=(const Listener&) = delete;
    ~Listener();

    /// With the port that it got.
    [[nodiscard]] const Address& address() const noexcept { return address_; }

    /// `timeout` is for the new socket. Throws `io_error` if the process is out of descriptors or memory.
    Task<Accepted> accept(Duration timeout);

private:
    int number_ = -1;
    Address address_;
    std::optional<Descriptor> descriptor_;
};

}  // namespace s2s::core
