#pragma once

#include "config/config.hpp"

#include <optional>

namespace s2s::bridge {

/// A letter must meet all that is set.
struct LetterChoice {
    std::vector<std::string> ids{};
    std::string route{};
    std::optional<std::chrono::milliseconds> age{};
    std::string folder{};
    bool replayed_too = false;
};

/// Each gives whether all went well, and has then said on standard error what did not. They also throw `Error`.
bool list_dead_letters(const Config& config, const LetterChoice& choice);
bool show_dead_letters(const Config& config, LetterChoice choice);
bool replay_dead_letters(const Config& config, const LetterChoice& choice);

/// Throws `bad_config`.
const Route& route_named(const Config& config, const std::string& name);

}  // namespace s2s::bridge
