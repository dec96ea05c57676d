#include "console.hpp"

#include <s2s/core/text.hpp>

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <utility>

namespace s2s::cli {
namespace {

using namespace std::chrono_literals;

bool can_draw() {
    const char* kind = std::getenv("TERM");
    return ::isatty(STDERR_FILENO) == 1 && (kind == nullptr || std::string_view{kind} != "dumb");
}

std::size_t terminal_width() {
    winsize size{};
    return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::string rounded_size(double bytes) {
    constexpr std::array units{"B", "KB", "MB", "GB", "TB"};
    std::size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < units.size(); ++unit) bytes /= 1024;
    std::array<char, 32> text{};
    std::snprintf(text.data(), text.size(), "%.*f %s", unit == 0 ? 0 : 1, bytes, units[unit]);
    return text.data();
}

std::string bar(double fraction) {
    constexpr std::size_t width = 24;
    const auto filled = static_cast<std::size_t>(fraction * width);
    return "[" + std::string(filled, '#') + std::string(width - filled, '.') + "] " +
           std::to_string(static_cast<int>(fraction * 100)) + "%  ";
}

std::string describe(const Progress& progress, std::chrono::duration<double> elapsed) {
    const auto bytes = static_cast<double>(progress.bytes);
    const auto total = static_cast<double>(progress.total_bytes.value_or(0));
    return (total > 0 ? bar(std::min(bytes / total, 1.0)) : "") + count_of_flow_files(progress.flow_files) + "  " +
           rounded_size(bytes) + "  " + rounded_size(bytes / std::max(elapsed.count(), 0.001)) + "/s";
}

std::string_view name_of(LogLevel level) {
    return level == LogLevel::warning ? "warning" : level == LogLevel::info ? "info" : "debug";
}

}  // namespace

Console::Console(bool json) : json_{json}, is_interactive_{!json && can_draw()} {}

Console::~Console() {
    hide_progress();
}

void Console::replace_progress(std::string_view text) {
    if (std::exchange(is_drawn_, false)) std::fputs("\r\x1b[K", stderr);
    std::fwrite(text.data(), 1, text.size(), stderr);
}

void Console::write_line(std::string_view line) {
    const std::scoped_lock lock{mutex_};
    replace_progress(std::string{line} + '\n');
}

void Console::log(LogLevel level, std::string_view message) {
    if (json_) return write_line(boost::json::serialize(boost::json::object{{name_of(level), as_utf8(message)}}));
    write_line("s2s: " + std::string{name_of(level)} + ": " + std::string{message});
}

void Console::report(const Error& error) {
    if (!json_) return write_line("s2s: " + core::with_code(error));
    const boost::json::object details{
        {"code", to_string(error.code())}, {"message", as_utf8(error.what())}, {"outcome", to_string(error.outcome())}};
    write_line(boost::json::serialize(boost::json::object{{"error", details}}));
}

void Console::show(const Progress& progress) {
    if (!is_interactive_) return;
    const std::scoped_lock lock{mutex_};
    const auto now = Clock::now();
    if (is_hidden_ || now - drawn_at_ < 100ms) return;
    replace_progress(describe(progress, now - start_).substr(0, terminal_width() - 1));
    drawn_at_ = now;
    is_drawn_ = true;
}

void Console::hide_progress() {
    const std::scoped_lock lock{mutex_};
    replace_progress("");
    is_hidden_ = true;
}

std::string count_of_flow_files(std::uint64_t count) {
    return std::to_string(count) + (count == 1 ? " FlowFile" : " FlowFiles");
}

std::string as_utf8(std::string_view text) {
    return core::is_utf8(text) ? std::string{text} : core::printable(text, std::string::npos);
}

}  // namespace s2s::cli
