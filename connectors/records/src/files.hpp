#pragma once

#include <filesystem>
#include <string>

namespace s2s::records {

/// Throws `bad_config`, which names the file.
std::string read_file(const std::filesystem::path& file, std::size_t max_size);

}  // namespace s2s::records
