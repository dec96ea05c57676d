// The library's side of the benchmarks. It uses only the public API, and obeys the commands that clients.py describes.

#include <s2s/client.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <iostream>
#include <optional>
#include <random>
#include <stdexcept>
#include <string>

namespace {

using Clock = std::chrono::steady_clock;

struct Moved {
    std::uint64_t flow_files = 0;
    std::uint64_t bytes = 0;
};

/// Large content repeats with this period. It is prime, so a run that is lost or moved shows.
constexpr std::size_t period = 262'139;

std::string noise(std::size_t size) {
    std::string bytes(size, '\0');
    // NOLINTNEXTLINE(bugprone-random-generator-seed): every run is to send the same bytes
    std::ranges::generate(bytes, [random = std::minstd_rand{}]() mutable { return static_cast<char>(random()); });
    return bytes;
}

template <class T>
T next_word() {
    T word{};
    if (!(std::cin >> word)) throw std::runtime_error{"a command lacks an argument"};
    return word;
}

Clock::time_point next_deadline() {
    return Clock::now() + std::chrono::milliseconds{next_word<std::int64_t>()};
}

Moved push(const s2s::Client& nifi, const std::string& port) {
    const s2s::FlowFile flow_file{.attributes = {{"source", "bench"}}, .content = noise(next_word<std::size_t>())};
    const auto deadline = next_deadline();
    auto sender = nifi.sender(port);
    do {
        sender.submit(flow_file);
    } while (Clock::now() < deadline);
    sender.flush();
    return {sender.committed(), sender.committed() * flow_file.content.size()};
}

Moved fill(const s2s::Client& nifi, const std::string& port) {
    const s2s::FlowFile flow_file{.attributes = {{"source", "bench"}}, .content = noise(next_word<std::size_t>())};
    auto sender = nifi.sender(port);
    for (auto left = next_word<std::uint64_t>(); left > 0; --left) sender.submit(flow_file);
    sender.flush();
    return {sender.committed(), sender.committed() * flow_file.content.size()};
}

Moved pull(const s2s::Client& nifi, const std::string& port) {
    const auto queued = next_word<std::uint64_t>();
    const auto deadline = next_deadline();
    Moved moved;
    auto batch = nifi.receive(port);
    while (true) {
        moved.flow_files += batch.size();
        for (const auto& flow_file : batch) moved.bytes += flow_file.content.size();
        if (moved.flow_files >= queued || Clock::now() >= deadline) break;
        batch = batch.empty() ? nifi.receive(port) : batch.commit_and_receive();
    }
    if (!batch.empty()) batch.commit();
    return moved;
}

Moved push_large(const s2s::Client& nifi, const std::string& port) {
    const auto size = next_word<std::uint64_t>();
    const auto pattern = noise(period);
    auto transaction = nifi.begin_send(port);
    transaction.begin({{"source", "bench"}}, size);
    for (std::uint64_t sent = 0; sent < size; sent += period) {
        transaction.write(std::string_view{pattern}.substr(0, size - sent));
    }
    transaction.commit();
    return {1, size};
}

Moved pull_large(const s2s::Client& nifi, const std::string& port) {
    const auto pattern = noise(period);
    Moved moved;
    auto transaction = nifi.begin_receive(port);
    while (transaction.next()) {
        ++moved.flow_files;
        for (auto run = transaction.read(); !run.empty();) {
            const auto expected = std::string_view{pattern}.substr(moved.bytes % period, run.size());
            if (!run.starts_with(expected)) throw std::runtime_error{"the content came back changed"};
            moved.bytes += expected.size();
            run = expected.size() < run.size() ? run.substr(expected.size()) : transaction.read();
        }
    }
    transaction.commit();
    return moved;
}

s2s::Client open_client() {
    s2s::ClientOptions options;
    for (const auto* name : {"url", "transport", "batch.count"}) options.set(name, next_word<std::string>());
    return s2s::Client{options};
}

Moved move_data(const std::string& command, const s2s::Client& nifi) {
    const auto port = next_word<std::string>();
    if (command == "push") return push(nifi, port);
    if (command == "fill") return fill(nifi, port);
    if (command == "pull") return pull(nifi, port);
    if (command == "push-large") return push_large(nifi, port);
    if (command == "pull-large") return pull_large(nifi, port);
    throw std::runtime_error{"there is no command " + command};
}

}  // namespace

int main() try {
    std::optional<s2s::Client> nifi;
    for (std::string command; std::cin >> command;) {
        Moved moved;
        if (command == "open") {
            nifi = open_client();
        } else {
            moved = move_data(command, nifi.value());
        }
        std::cout << moved.flow_files << ' ' << moved.bytes << '\n' << std::flush;
    }
} catch (const std::exception& error) {
    std::cerr << "s2s-bench-client: " << error.what() << '\n';
    return 1;
}
