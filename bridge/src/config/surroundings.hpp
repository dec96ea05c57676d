#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace s2s::bridge {

/// Reads a file of at most 1 MB. Throws `bad_config`, with a message that does not name the file.
std::string read_small_file(const std::filesystem::path& file);

/// What a config file can refer to outside itself: variables, and files that lie relative to it.
class Surroundings {
public:
    explicit Surroundings(const std::filesystem::path& config_file);

    [[nodiscard]] std::filesystem::path locate(std::string_view path) const { return folder_ / path; }

    /// A `stream::Resolver`.
    std::string resolve(std::string_view source, std::string_view name, const std::optional<std::string>& fallback);

private:
    [[nodiscard]] std::optional<std::string> read_value(std::string_view path, bool may_be_absent) const;

    std::filesystem::path folder_;
    std::size_t resolved_size_ = 0;
};

}  // namespace s2s::bridge
