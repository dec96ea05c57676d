#include "files.hpp"

#include "value.hpp"

#include <s2s/core/text.hpp>
#include <s2s/core/units.hpp>

#include <fstream>

namespace s2s::records {

std::string read_file(const std::filesystem::path& file, std::size_t max_size) {
    std::error_code error;
    const auto size = file_size(file, error);
    const auto name = core::in_quotes(file.native());
    if (error) refuse(name + " cannot be read: " + error.message() + ".");
    if (size > max_size) refuse(name + " is larger than " + core::format_size(max_size) + ".");
    std::string text(size, '\0');
    if (!std::ifstream{file, std::ios::binary}.read(text.data(), std::ssize(text))) {
        refuse(name + " cannot be read. Check this user's rights.");
    }
    return text;
}

}  // namespace s2s::records
