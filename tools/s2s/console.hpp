#pragma once

#include <s2s/context.hpp>
#include <s2s/error.hpp>

#include <chrono>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

namespace s2s::cli {

struct Progress {
    std::uint64_t flow_files = 0;
    std::uint64_t bytes = 0;
    std::optional<std::uint64_t> total_bytes{};
};

/// Standard error: messages, and on a terminal a line of progress below them. It is thread-safe.
class Console {
public:
    explicit Console(bool json);
    ~Console();

    [[nodiscard]] bool json() const noexcept { return json_; }

    /// Whether a person is watching.
    [[nodiscard]] bool is_interactive() const noexcept { return is_interactive_; }

    void write_line(std::string_view line);
    void log(LogLevel level, std::string_view message);
    void report(const Error& error);

    void show(const Progress& progress);
    /// For good, as when other output shares the terminal.
    void hide_progress();

private:
    using Clock = std::chrono::steady_clock;

    void replace_progress(std::string_view text);

    const bool json_;
    const bool is_interactive_;
    const Clock::time_point start_ = Clock::now();
    std::mutex mutex_;
    Clock::time_point drawn_at_{};
    bool is_drawn_ = false;
    bool is_hidden_ = false;
};

/// "1 FlowFile", "2 FlowFiles".
std::string count_of_flow_files(std::uint64_t count);

/// A path or a message as JSON can hold it: as it is, unless it is not UTF-8.
std::string as_utf8(std::string_view text);

}  // namespace s2s::cli
