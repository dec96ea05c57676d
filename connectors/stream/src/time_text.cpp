#include <s2s/stream/time_text.hpp>

#include <array>
#include <cctype>
#include <charconv>
#include <ctime>

namespace s2s::stream {

Time wall_time() {
    return std::chrono::floor<Duration>(std::chrono::system_clock::now());
}

std::string format_time(Time when) {
    const std::time_t seconds = std::chrono::floor<std::chrono::seconds>(when).time_since_epoch().count();
    std::tm parts{};
    std::array<char, 32> text{};
    return {text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&seconds, &parts))};
}

std::optional<std::chrono::sys_time<std::chrono::microseconds>> parse_time(std::string_view text) {
    using namespace std::chrono;
    std::string upper{text};
    for (char& letter : upper) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
    const char* end = upper.data() + upper.size();
    std::tm parts{};
    const char* rest = strptime(upper.c_str(), upper.find('T') == std::string::npos ? "%F %T" : "%FT%T", &parts);
    if (rest == nullptr) return std::nullopt;
    double fraction = 0;
    if (*rest == '.') rest = std::from_chars(rest, end, fraction, std::chars_format::fixed).ptr;
    rest = strptime(rest, "%z", &parts);
    const auto date = year{parts.tm_year + 1900} / (parts.tm_mon + 1) / parts.tm_mday;
    if (rest != end || !date.ok()) return std::nullopt;
    return sys_days{date} + hours{parts.tm_hour} + minutes{parts.tm_min} + seconds{parts.tm_sec - parts.tm_gmtoff} +
           round<microseconds>(duration<double>{fraction});
}

}  // namespace s2s::stream
