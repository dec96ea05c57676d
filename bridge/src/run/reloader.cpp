#include "run/reloader.hpp"

#include "run/log.hpp"

namespace s2s::bridge {

Reloader::Reloader(std::filesystem::path file, Inputs inputs, const Config& first, Bridge& bridge)
    : file_{std::move(file)},
      inputs_{std::move(inputs)},
      name_{first.name},
      memory_{first.memory},
      admin_bind_{first.admin.bind},
      bridge_{bridge},
      log_{make_log()} {}

void Reloader::reload() {
    log_(LogLevel::info, "reloading");
    const auto sound_feeds = inputs_.sound_feeds;
    auto [config, remarks] = load_config(file_, inputs_);
    auto refusal = config ? why_only_a_restart(*config) : std::exchange(remarks, {});
    log_lines(log_, LogLevel::warning, remarks);
    if (refusal.empty()) {
        try {
            const auto log = config->log;
            bridge_.apply(std::move(*config));
            configure_log(log);
        } catch (const Error& error) {
            refusal = with_code(error);
        }
    }
    bridge_.note_refusal(refusal);
    if (refusal.empty()) return log_(LogLevel::info, "reloaded");
    inputs_.sound_feeds = sound_feeds;
    log_lines(log_, LogLevel::warning, refusal);
    log_(LogLevel::warning, "not reloaded: the old config runs on");
}

std::string Reloader::why_only_a_restart(const Config& config) const {
    const auto refusal = [](const std::string& key) {
        return key + ": only a restart can change this. Restart the bridge, or put it back. [bad_config]";
    };
    if (config.name != name_) return refusal("name");
    if (config.memory != memory_) return refusal("memory");
    return config.admin.bind != admin_bind_ ? refusal("admin.bind") : "";
}

bool Reloader::files_have_changed() {
    const auto now = inputs_.files.again();
    return std::exchange(last_seen_, now) == now && now != inputs_.files;
}

}  // namespace s2s::bridge
