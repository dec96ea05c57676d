#include "c_api/boundary.hpp"

#include <s2s/core/settings.hpp>
#include <s2s/core/text.hpp>

using namespace s2s;
using namespace s2s::c_api;

namespace {

static_assert(S2S_LOG_DEBUG == static_cast<int>(LogLevel::debug) && S2S_LOG_INFO == static_cast<int>(LogLevel::info) &&
              S2S_LOG_WARNING == static_cast<int>(LogLevel::warning));

ClientOptions checked_options(const s2s_setting* settings, std::size_t count) {
    ClientOptions options;
    std::string faults;
    const auto add_fault = [&](std::string_view setting, std::string_view message) {
        faults.append(faults.empty() ? "" : "\n").append(core::printable(setting)).append(": ").append(message);
    };
    for (const auto& setting : array_of(settings, count, "The array of settings")) {
        const auto name = text_of(setting.name, "A setting's name");
        const auto value = text_of(setting.value, "The value of " + core::printable(name));
        try {
            options.set(name, value);
        } catch (const Error& error) {
            add_fault(name, error.what());
        }
    }
    // A setting that could not be read would also be reported as missing.
    if (faults.empty()) {
        for (const auto& fault : core::find_faults(options)) add_fault(fault.setting, fault.message);
    }
    if (!faults.empty()) throw Error{ErrorCode::bad_config, faults};
    return options;
}

ContextOptions logging_to(s2s_log_function log, void* user_data) {
    if (log == nullptr) return {};
    return {.log = [log, user_data](LogLevel level, std::string_view message) {
        log(user_data, static_cast<s2s_log_level>(level), std::string{message}.c_str());
    }};
}

}  // namespace

const char* s2s_version() {
    return S2S_VERSION;
}

s2s_error* s2s_stop_new(s2s_stop** stop) {
    return guarded(stop, [] { return new s2s_stop; });
}

void s2s_stop_request(s2s_stop* stop) {
    if (stop != nullptr) stop->source.request_stop();
}

void s2s_stop_free(s2s_stop* stop) {
    delete stop;
}

s2s_error* s2s_settings_check(const s2s_setting* settings, size_t count) {
    return guarded([&] { checked_options(settings, count); });
}

s2s_error* s2s_client_new(const s2s_setting* settings, size_t count, s2s_log_function log, void* user_data,
                          s2s_client** client) {
    return guarded(client, [&] {
        const auto options = checked_options(settings, count);
        return new s2s_client{Client{Context{logging_to(log, user_data)}, options}};
    });
}

void s2s_client_free(s2s_client* client) {
    delete client;
}
