#pragma once

#include "config/inputs.hpp"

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
    /// What a variable or a file gives that may not be read. No fault is found with a value that has it.
    static constexpr std::string_view stand_in = "not-read-by-no-secrets";

    Surroundings(const std::filesystem::path& config_file, Inputs& inputs);

    [[nodiscard]] const std::filesystem::path& file() const noexcept { return file_; }
    [[nodiscard]] Inputs& inputs() const noexcept { return inputs_; }
    [[nodiscard]] std::filesystem::path locate(std::string_view path) const { return file_.parent_path() / path; }

    /// For a file that is read once, so that a change to it counts as a change of the config.
    void depend_on(const std::filesystem::path& file) const;

    /// A `stream::Resolver`.
    std::string resolve(std::string_view source, std::string_view name, const std::optional<std::string>& fallback);

private:
    [[nodiscard]] std::optional<std::string> read_value(std::string_view path, bool may_be_absent) const;

    std::filesystem::path file_;
    Inputs& inputs_;
    std::size_t resolved_size_ = 0;
};

}  // namespace s2s::bridge
