#pragma once

#include "config/config.hpp"
#include "config/inputs.hpp"

#include <filesystem>
#include <optional>
#include <string>

namespace s2s::bridge {

struct Loaded {
    std::optional<Config> config;    ///< Nothing, if the main file has a fault.
    std::string remarks;             ///< Every fault and warning, a line each, ready to print.
    std::optional<Config> faulty{};  ///< In place of `config`, what could be read.
};

/// Reads and checks a config file, its feeds, and the TLS files that it names. It connects nowhere.
Loaded load_config(const std::filesystem::path& file, Inputs& inputs);
Loaded load_config(const std::filesystem::path& file);

}  // namespace s2s::bridge
