#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>

namespace s2s::bridge {

/// How some files stood at one time. Links are followed, as Kubernetes swaps those.
class FileStamps {
public:
    /// Before the file is read, so that no change can slip in between.
    void add(const std::filesystem::path& file);

    /// The same files, as they stand now.
    [[nodiscard]] FileStamps again() const;

    bool operator==(const FileStamps&) const = default;

private:
    std::map<std::filesystem::path, std::string> stamps_;
};

/// What one reading of a config, with all its files, has taken in.
struct Inputs {
    /// Reads no `${file:}` and no TLS file, and lets variables be missing.
    bool no_secrets = false;
    /// The last text with no fault of each feed file. It stands in for a text with faults, and outlives the reading.
    std::map<std::filesystem::path, std::string> sound_feeds{};
    FileStamps files{};
    /// Of all text since it was last cleared. Equal digests mean that a reload need not touch what was read.
    std::size_t digest = 0;

    void note(std::string_view text) noexcept { digest = digest * 1'000'003 + std::hash<std::string_view>{}(text); }
};

}  // namespace s2s::bridge
