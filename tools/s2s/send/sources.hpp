#pragma once

#include "console.hpp"
#include "io/file.hpp"

#include <s2s/flow_file.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace s2s::cli {

/// A file to send, or standard input.
struct Source {
    std::string path = "-";
    std::string folder = "./";  ///< Where it lies in the folder that was given, as NiFi's `path` attribute has it.
    std::optional<std::uint64_t> size{};

    [[nodiscard]] bool is_standard_input() const noexcept { return path == "-"; }
    [[nodiscard]] File open() const;

    /// `filename` and `path`, for a file.
    [[nodiscard]] Attributes attributes() const;
};

/// The paths in the order given, each folder replaced by all the files below it, by name. No paths mean standard input.
/// Throws `bad_config` for what cannot be read, so that a slip is found before anything is sent.
std::vector<Source> list_sources(const std::vector<std::string>& paths, Console& console);

}  // namespace s2s::cli
