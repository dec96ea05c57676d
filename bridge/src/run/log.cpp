#include "run/log.hpp"

#include <spdlog/cfg/env.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

namespace s2s::bridge {
namespace {

std::shared_ptr<spdlog::logger> open_logger() {
    spdlog::cfg::load_env_levels();
    auto logger = spdlog::stderr_logger_mt("s2s-bridge");
    logger->set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l %v", spdlog::pattern_time_type::utc);
    return logger;
}

spdlog::level::level_enum level_of(LogLevel level) {
    switch (level) {
        case LogLevel::debug: return spdlog::level::debug;
        case LogLevel::info: return spdlog::level::info;
        case LogLevel::warning: break;
    }
    return spdlog::level::warn;
}

}  // namespace

stream::Log make_log(std::string prefix) {
    static const auto shared = open_logger();
    return [logger = shared, prefix = std::move(prefix)](LogLevel level, std::string_view text) {
        const auto line = prefix + std::string{text};
        logger->log(level_of(level), spdlog::string_view_t{line});
    };
}

}  // namespace s2s::bridge
