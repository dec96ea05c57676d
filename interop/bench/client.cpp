// The library's side of the benchmarks. It uses only the public API.

#include <s2s/client.hpp>

#include "commands.hpp"

#include <atomic>
#include <chrono>
#include <future>
#include <optional>
#include <vector>

namespace {

using bench::Moved;
using bench::next_word;
using Clock = std::chrono::steady_clock;

/// What all threads of one command are to move. It ends at the count or at the time, but not before a first
/// transaction.
struct Work {
    std::string port;
    std::uint64_t size = 0;
    std::uint64_t count = 0;
    Clock::time_point deadline;
    std::atomic<std::uint64_t> flow_files = 0;
    std::atomic<std::uint64_t> bytes = 0;

    [[nodiscard]] bool is_over() const { return flow_files >= count || Clock::now() >= deadline; }
};

class Contender {
public:
    explicit Contender(std::istream& words)
        : sample_{bench::read_file(next_word<std::string>(words))},
          threads_{next_word<std::size_t>(words)},
          options_{bench::read_options<s2s::ClientOptions>(words)},
          nifi_{options_} {}

    Moved obey(const std::string& command, std::istream& words) const {
        Work work{next_word<std::string>(words), next_word<std::uint64_t>(words), next_word<std::uint64_t>(words),
                  Clock::now() + std::chrono::milliseconds{next_word<std::int64_t>(words)}};
        const auto method = method_for(command, work.size > sample_.size());
        std::vector<std::future<void>> others;
        others.reserve(threads_);
        while (others.size() + 1 < threads_) others.push_back(std::async(method, this, std::ref(work)));
        (this->*method)(work);
        for (auto& other : others) other.get();
        return {work.flow_files, work.bytes};
    }

private:
    using Method = void (Contender::*)(Work&) const;

    static Method method_for(const std::string& command, bool large) {
        if (command == "push") return large ? &Contender::push_streams : &Contender::push_batches;
        if (command == "pull") return large ? &Contender::pull_streams<false> : &Contender::pull_batches;
        if (command == "compare") return &Contender::pull_streams<true>;
        throw std::runtime_error{"there is no command " + command};
    }

    void push_batches(Work& work) const {
        const std::vector<s2s::AttributeView> attributes{{"source", "bench"}};
        const auto content = std::string_view{sample_}.substr(0, work.size);
        auto sender = nifi_.sender(work.port);
        do {
            const auto left = work.count - std::min<std::uint64_t>(work.flow_files, work.count - 1);
            const auto count = std::min<std::uint64_t>(left, options_.batch.count);
            work.flow_files += count;
            for (std::uint64_t sent = 0; sent < count; ++sent) sender.submit(attributes, content);
        } while (!work.is_over());
        sender.flush();
        work.bytes += sender.committed() * work.size;
    }

    void pull_batches(Work& work) const {
        auto batch = nifi_.receive(work.port);
        while (true) {
            std::uint64_t bytes = 0;
            for (const auto& flow_file : batch) bytes += flow_file.content.size();
            work.bytes += bytes;
            work.flow_files += batch.size();
            if (work.is_over()) break;
            batch = batch.empty() ? nifi_.receive(work.port) : batch.commit_and_receive();
        }
        if (!batch.empty()) batch.commit();
    }

    void push_streams(Work& work) const {
        do {
            auto transaction = nifi_.begin_send(work.port);
            transaction.begin({{"source", "bench"}}, work.size);
            for (std::uint64_t sent = 0; sent < work.size; sent += sample_.size()) {
                transaction.write(std::string_view{sample_}.substr(0, work.size - sent));
            }
            transaction.commit();
            ++work.flow_files;
            work.bytes += work.size;
        } while (!work.is_over());
    }

    template <bool compares>
    void pull_streams(Work& work) const {
        do {
            auto transaction = nifi_.begin_receive(work.port);
            while (transaction.next()) {
                std::uint64_t offset = 0;
                for (auto run = transaction.read(); !run.empty(); run = transaction.read()) {
                    if (compares) compare(run, offset);
                    offset += run.size();
                }
                ++work.flow_files;
                work.bytes += offset;
            }
            transaction.commit();
        } while (!work.is_over());
    }

    void compare(std::string_view run, std::uint64_t offset) const {
        while (!run.empty()) {
            const auto expected = std::string_view{sample_}.substr(offset % sample_.size(), run.size());
            if (!run.starts_with(expected)) throw std::runtime_error{"the content came back changed"};
            offset += expected.size();
            run.remove_prefix(expected.size());
        }
    }

    std::string sample_;
    std::size_t threads_;
    s2s::ClientOptions options_;
    s2s::Client nifi_;
};

}  // namespace

int main() {
    std::optional<Contender> contender;
    return bench::serve_commands([&](const std::string& command, std::istream& words) {
        if (command != "open") return contender.value().obey(command, words);
        contender.emplace(words);
        return Moved{};
    });
}
