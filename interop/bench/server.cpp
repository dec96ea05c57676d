// A server that counts and forgets what is pushed to its port In, and hands out at Out what it was told to offer.
//
//   open SAMPLE NAME=VALUE...     offer SIZE COUNT     pushed     taken
//
// The last two give what has been committed since they were last asked.

#include <s2s/server.hpp>

#include "commands.hpp"

#include <mutex>
#include <optional>
#include <utility>
#include <vector>

namespace {

using bench::Moved;
using bench::next_word;

class Tally {
public:
    void add(Moved more) {
        const std::scoped_lock lock{mutex_};
        moved_ = {moved_.flow_files + more.flow_files, moved_.bytes + more.bytes};
    }

    Moved take() {
        const std::scoped_lock lock{mutex_};
        return std::exchange(moved_, {});
    }

private:
    std::mutex mutex_;
    Moved moved_;
};

Moved contents_of(const s2s::Batch& batch) {
    Moved moved{batch.size()};
    for (const auto& flow_file : batch) moved.bytes += flow_file.content.size();
    return moved;
}

class Counter {
public:
    explicit Counter(std::istream& words)
        : sample_{bench::read_file(next_word<std::string>(words))},
          server_{bench::read_options<s2s::ServerOptions>(words)} {
        server_.add_input_port({"In"}, [this](s2s::PushedBatch batch) {
            pushed_.add(contents_of(batch.flow_files()));
            batch.accept();
        });
        server_.add_output_port({"Out"});
        server_.start();
    }

    Moved obey(const std::string& command, std::istream& words) {
        if (command == "pushed") return pushed_.take();
        if (command == "taken") return taken_.take();
        if (command != "offer") throw std::runtime_error{"there is no command " + command};
        const auto size = next_word<std::size_t>(words);
        offer(size, next_word<std::size_t>(words));
        return {};
    }

private:
    void offer(std::size_t size, std::size_t count) {
        std::string content;
        while (content.size() < size) content.append(sample_, 0, size - content.size());
        const std::vector<s2s::AttributeView> attributes{{"source", "bench"}};
        while (count > 0) {
            s2s::Batch batch;
            for (; count > 0 && batch.bytes() < 1U << 20U; --count) batch.add(attributes, content);
            const auto moved = contents_of(batch);
            server_.offer("Out", std::move(batch), [this, moved](const s2s::Result<void>& result) {
                if (result) taken_.add(moved);
            });
        }
    }

    std::string sample_;
    Tally pushed_;
    Tally taken_;
    s2s::Server server_;
};

}  // namespace

int main() {
    std::optional<Counter> counter;
    return bench::serve_commands([&](const std::string& command, std::istream& words) {
        if (command != "open") return counter.value().obey(command, words);
        counter.emplace(words);
        return Moved{};
    });
}
