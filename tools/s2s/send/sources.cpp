#include "send/sources.hpp"

#include <s2s/core/text.hpp>

#include <unistd.h>

#include <algorithm>
#include <filesystem>

namespace s2s::cli {
namespace {

namespace fs = std::filesystem;

Error unreadable(const fs::path& path, const std::error_code& cause) {
    return {ErrorCode::bad_config, "Cannot read " + core::in_quotes(path.native()) + ": " + cause.message() + "."};
}

void require_readable(const fs::path& path) {
    if (::access(path.c_str(), R_OK) != 0) throw unreadable(path, {errno, std::generic_category()});
}

void add_folder(const fs::path& folder, const std::string& relative, std::vector<Source>& sources, Console& console) {
    std::vector<fs::directory_entry> entries{fs::directory_iterator{folder}, fs::directory_iterator{}};
    std::ranges::sort(entries, std::less{});
    for (const auto& entry : entries) {
        const auto& path = entry.path();
        // A link may lead anywhere, and whoever can write to the folder must not get other files sent.
        const auto type = entry.symlink_status().type();
        if (type == fs::file_type::directory) {
            add_folder(path, relative + path.filename().native() + '/', sources, console);
        } else if (type == fs::file_type::regular) {
            require_readable(path);
            sources.push_back({path, relative.empty() ? "./" : relative, entry.file_size()});
        } else {
            console.log(LogLevel::warning, core::in_quotes(path.native()) +
                                               " is a link or a special file, and is left out. Name it to send it.");
        }
    }
}

}  // namespace

File Source::open() const {
    return is_standard_input() ? File::standard_input() : File::open(path);
}

Attributes Source::attributes() const {
    if (is_standard_input()) return {};
    return {{"filename", fs::path{path}.filename()}, {"path", folder}};
}

std::vector<Source> list_sources(const std::vector<std::string>& paths, Console& console) {
    if (std::ranges::count(paths, "-") > 1) throw Error{ErrorCode::bad_config, "Standard input (-) is named twice."};
    std::vector<Source> sources;
    try {
        for (const auto& path : paths.empty() ? std::vector<std::string>{"-"} : paths) {
            if (path == "-") {
                sources.push_back({.size = File::standard_input().size()});
            } else if (require_readable(path); fs::is_directory(path)) {
                add_folder(path, "", sources, console);
            } else {
                sources.push_back({.path = path});
                if (fs::is_regular_file(path)) sources.back().size = fs::file_size(path);
            }
        }
    } catch (const fs::filesystem_error& error) {
        throw unreadable(error.path1(), error.code());
    }
    return sources;
}

}  // namespace s2s::cli
