#include "connection.hpp"

#include "io/input.hpp"

#include <s2s/core/text.hpp>
#include <s2s/error.hpp>

#include <algorithm>
#include <cctype>

namespace s2s::cli {
namespace {

std::string variable_for(std::string_view name) {
    std::string variable = "S2S_";
    for (const char letter : name) variable += letter == '.' ? '_' : static_cast<char>(std::toupper(letter));
    return variable;
}

bool is_setting(std::string_view name) {
    return std::ranges::count(core::client_settings(), name, &core::Setting::name) > 0;
}

struct Given {
    const SettingFlag* way;
    std::string origin;
    std::string value;
};

std::vector<Given> find_given(const core::Setting& setting, const std::vector<SettingFlag>& ways,
                              const GivenFlags& flags, const Environment& environment) {
    std::vector<Given> as_flags;
    std::vector<Given> as_variables;
    for (const auto& way : ways) {
        if (way.setting != &setting) continue;
        if (const auto found = flags.find(way.flag); found != flags.end()) {
            as_flags.push_back({&way, way.flag, found->second});
        }
        if (const char* value = environment(way.variable.c_str()); value != nullptr && *value != '\0') {
            as_variables.push_back({&way, way.variable, value});
        }
    }
    return as_flags.empty() ? as_variables : as_flags;
}

}  // namespace

std::string flag_for(std::string_view setting) {
    std::string flag = "--";
    for (const char letter : setting) flag += letter == '.' || letter == '_' ? '-' : letter;
    return flag;
}

std::string read_secret(const std::string& path) {
    constexpr std::size_t largest = 64U << 10U;
    // The path stays out of messages, as people put the secret itself there by mistake.
    Input input{File::open(path, "the file that it names")};
    input.skip_byte_order_mark();
    const auto text = input.peek(largest + 1);
    const auto secret = text.substr(0, text.find_last_not_of("\r\n") + 1);
    if (secret.empty() || text.size() > largest || secret.find_first_of("\r\n") != std::string_view::npos) {
        throw Error{ErrorCode::bad_config, "The file must hold the secret alone, on one line."};
    }
    return std::string{secret};
}

std::vector<SettingFlag> setting_flags() {
    std::vector<SettingFlag> flags;
    for (const auto& setting : core::client_settings()) {
        flags.push_back({&setting, flag_for(setting.name), variable_for(setting.name)});
        const auto file = std::string{setting.name} + "_file";
        if (setting.kind == core::SettingKind::secret && !is_setting(file)) {
            flags.push_back({&setting, flag_for(file), variable_for(file), true});
        }
    }
    return flags;
}

ClientOptions read_options(const GivenFlags& flags, const Environment& environment) {
    const auto ways = setting_flags();
    ClientOptions options;
    for (const auto& setting : core::client_settings()) {
        const auto given = find_given(setting, ways, flags, environment);
        if (given.empty()) continue;
        const auto& [way, origin, value] = given.front();
        if (given.size() > 1) {
            throw Error{ErrorCode::bad_config, origin + " and " + given.back().origin + " are both set. Keep one."};
        }
        try {
            setting.apply(options, way->names_a_file ? read_secret(value) : value);
        } catch (const Error& error) {
            throw Error{ErrorCode::bad_config, origin + ": " + error.what()};
        }
    }
    return options;
}

void check_options(const ClientOptions& options) {
    if (core::trim(options.url).empty()) {
        throw Error{ErrorCode::bad_config, "Which NiFi? Give its address with --url, or in S2S_URL."};
    }
    std::string message;
    for (const auto& fault : core::find_faults(options)) {
        message += (message.empty() ? "" : "\n  ") + flag_for(fault.setting) + " (" + variable_for(fault.setting) +
                   "): " + fault.message;
    }
    if (!message.empty()) throw Error{ErrorCode::bad_config, message};
}

}  // namespace s2s::cli
