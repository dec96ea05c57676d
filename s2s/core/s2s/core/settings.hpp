#pragma once

#include <s2s/options.hpp>
#include <s2s/server_options.hpp>

#include <span>
#include <string>
#include <string_view>
#include <vector>

// The tables of client and server settings. YAML keys, flags, environment variables and the C API all take their
// names from them, and apply a value with the options' `set`.

namespace s2s::core {

enum class SettingKind {
    text,
    list,    ///< Items with commas between.
    map,     ///< `from=to` items with commas between.
    path,    ///< A file.
    secret,  ///< Never shown.
    flag,
    count,
    size,
    duration,
};

template <class Options>
struct SettingOf {
    std::string_view name;  ///< Dotted, as `tls.server_name`.
    SettingKind kind;
    std::string_view help;
    void (*apply)(Options&, std::string_view value);
    std::string (*show)(const Options&);  ///< The value as text, which `apply` takes back.
};

using Setting = SettingOf<ClientOptions>;
using ServerSetting = SettingOf<ServerOptions>;

std::span<const Setting> client_settings() noexcept;
std::span<const ServerSetting> server_settings() noexcept;

struct SettingFault {
    std::string setting;
    std::string message;  ///< The cause and the fix, without the setting's name in front.
};

/// Every fault that shows without a file or the network: a bad URL, a key with no certificate, a zero limit.
std::vector<SettingFault> find_faults(const ClientOptions& options);
std::vector<SettingFault> find_faults(const ServerOptions& options);

/// Throws `bad_config`, with a line for each.
void throw_if_any(const std::vector<SettingFault>& faults);

}  // namespace s2s::core
