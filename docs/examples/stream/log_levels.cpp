// Dynamic log collection: counts the edge's logs by level, and tells the edge which levels are worth sending.
//
//   log_levels URL LOGS_PORT LEVELS_PORT [WINDOW_SECONDS]

#include <s2s/stream.hpp>

#include <csignal>
#include <iostream>
#include <thread>

namespace {

namespace stream = s2s::stream;
using Counts = std::map<std::string, int>;

/// The more trouble there is, the more detail is worth its bandwidth.
s2s::FlowFile levels_for(const stream::Window<Counts>& window) {
    constexpr int many = 10;
    s2s::FlowFile levels{.content = "ERROR,WARN"};
    for (const auto& [level, count] : window.value) levels.attributes.set("count." + level, std::to_string(count));
    const auto has_many = [&](const char* level) {
        return window.value.contains(level) && window.value.at(level) >= many;
    };
    if (has_many("WARN") || has_many("ERROR")) levels.content += ",INFO";
    if (has_many("ERROR")) levels.content += ",DEBUG";
    return levels;
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc < 4) throw std::invalid_argument{"usage: log_levels URL LOGS_PORT LEVELS_PORT [WINDOW_SECONDS]"};
    const s2s::ClientOptions nifi{.url = argv[1]};
    const std::chrono::seconds window{argc > 4 ? std::stoi(argv[4]) : 10};

    stream::Job job;
    job.from(stream::port(nifi, argv[2]))
        .map([](const s2s::FlowFile& log) { return std::string{log.attribute("log.level").value_or("INFO")}; })
        .window(stream::tumbling(window))
        .aggregate(Counts{}, [](Counts& counts, const std::string& level) { ++counts[level]; })
        .map(levels_for)
        .to(stream::port(nifi, argv[3]));

    static sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &endings, nullptr);
    std::thread{[&job] {
        int signal = 0;
        sigwait(&endings, &signal);
        job.stop();
    }}.detach();
    return job.run() ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
