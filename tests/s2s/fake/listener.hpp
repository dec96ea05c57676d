#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <list>
#include <mutex>
#include <string>
#include <thread>

namespace s2s::fake {

/// Thrown inside a connection's handler to end it.
struct Closed {};

/// A blocking connection.
class Stream {
public:
    explicit Stream(int descriptor) : descriptor_{descriptor} {}

    std::string read(std::size_t size);
    std::string read_line();
    std::uint64_t read_number(std::size_t bytes);
    void write(std::string_view bytes) const;

    /// Reads and drops all until the other side closes.
    [[noreturn]] void stall();

private:
    void fill();

    int descriptor_;
    std::string input_;
};

/// Serves a free loopback port, with a thread for each connection.
class Listener {
public:
    explicit Listener(std::function<void(Stream&)> serve);
    Listener(const Listener&) = delete;
    Listener& operator=(const Listener&) = delete;
    ~Listener() { stop(); }

    [[nodiscard]] std::uint16_t port() const { return port_; }
    [[nodiscard]] int accepted() const { return accepted_; }

    /// Ends every connection, and waits for its handler.
    void hang_up();
    void stop();

private:
    struct Served {
        int descriptor;
        std::thread thread;
    };

    void accept_all();

    std::function<void(Stream&)> serve_;
    int descriptor_;
    std::uint16_t port_ = 0;
    std::atomic<int> accepted_ = 0;
    std::mutex mutex_;
    std::list<Served> served_;
    std::thread accepting_;
};

std::string big_endian(std::uint64_t value, std::size_t bytes);

}  // namespace s2s::fake
