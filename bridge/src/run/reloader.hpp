#pragma once

#include "config/load.hpp"
#include "run/bridge.hpp"

namespace s2s::bridge {

/// Keeps a bridge in step with its config on disk.
class Reloader {
public:
    /// `first` was read with `inputs`, and is what the bridge runs.
    Reloader(const std::filesystem::path& file, Inputs inputs, const Config& first, Bridge& bridge);

    /// A config that cannot run is refused, and the old one runs on.
    void reload();

    /// Whether files have changed, and have stood still since the last call. An editor may take several steps to save.
    bool files_have_changed();

private:
    std::string try_to_apply();
    [[nodiscard]] std::string why_only_a_restart(const Config& config) const;

    std::filesystem::path file_;
    Inputs inputs_;
    FileStamps last_seen_;
    std::string name_;
    std::uint64_t memory_;
    std::string admin_bind_;
    Bridge& bridge_;
    stream::Log log_;
};

}  // namespace s2s::bridge
