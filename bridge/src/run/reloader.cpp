#include "run/reloader.hpp"

#include <s2s/core/text.hpp>

#include "run/log.hpp"

namespace s2s::bridge {

Reloader::Reloader(const std::filesystem::path& file, Inputs inputs, const Config& first, Bridge& bridge)
    : file_{absolute(file)},
      inputs_{std::move(inputs)},
      name_{first.name},
      memory_{first.memory},
      admin_bind_{first.admin.bind},
      bridge_{bridge},
      log_{make_log()} {}

void Reloader::reload() {
    log_(LogLevel::info, "reloading");
    const auto sound_feeds = inputs_.sound_feeds;
    std::string refusal;
    try {
        refusal = try_to_apply();
    } catch (const Error& error) {
        refusal = core::with_code(error);
    } catch (const std::exception& error) {
        refusal = error.what();
    }
    bridge_.note_refusal(refusal);
    if (refusal.empty()) return log_(LogLevel::info, "reloaded");
    inputs_.sound_feeds = sound_feeds;
    log_lines(log_, LogLevel::warning, refusal);
    log_(LogLevel::warning, "not reloaded: the old config runs on");
}

/// Gives why not, or nothing.
std::string Reloader::try_to_apply() {
    auto loaded = load_config(file_, inputs_);
    if (!loaded.config) return loaded.remarks;
    for (const auto& feed : loaded.config->broken_feeds) {
        if (feed.would_stop) return feed.remarks;
    }
    if (auto refusal = why_only_a_restart(*loaded.config); !refusal.empty()) return refusal;
    log_lines(log_, LogLevel::warning, loaded.remarks);
    const auto log = loaded.config->log;
    bridge_.apply(std::move(*loaded.config));
    configure_log(log);
    return {};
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
