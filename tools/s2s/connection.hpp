#pragma once

#include <s2s/core/settings.hpp>
#include <s2s/options.hpp>

#include <functional>
#include <map>
#include <string>
#include <vector>

// The client's settings, as flags and environment variables.

namespace s2s::cli {

/// One way to give a setting. A secret has a second, which names a file.
struct SettingFlag {
    const core::Setting* setting = nullptr;
    std::string flag{};      ///< `--tls-server-name`
    std::string variable{};  ///< `S2S_TLS_SERVER_NAME`
    bool names_a_file = false;
};

std::vector<SettingFlag> setting_flags();
std::string flag_for(std::string_view setting);

/// The one line of a file.
std::string read_secret(const std::string& path);

/// Values by the name of their flag.
using GivenFlags = std::map<std::string, std::string>;

/// Gives null for a variable that is not set.
using Environment = std::function<const char*(const char*)>;

/// A flag wins over a variable, and an empty variable counts as none. Throws `bad_config`.
ClientOptions read_options(const GivenFlags& flags, const Environment& environment);

/// Throws `bad_config`, with every fault under its flag.
void check_options(const ClientOptions& options);

}  // namespace s2s::cli
