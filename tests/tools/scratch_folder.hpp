#pragma once

#include <s2s/error.hpp>

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <string>

namespace s2s::cli {

/// A folder that goes away with the test.
class ScratchFolder {
public:
    ScratchFolder() {
        if (::mkdtemp(path_.data()) == nullptr) throw std::runtime_error{"no temporary folder"};
    }
    ScratchFolder(const ScratchFolder&) = delete;
    ~ScratchFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }

    [[nodiscard]] const std::string& path() const { return path_; }
    [[nodiscard]] std::string path(const std::string& name) const { return path_ + '/' + name; }

    std::string write(const std::string& name, std::string_view content) const {
        std::ofstream{path(name), std::ios::binary} << content;
        return path(name);
    }

    /// The content of every file at any depth, by its path in this folder.
    [[nodiscard]] std::map<std::string, std::string> files() const {
        std::map<std::string, std::string> found;
        for (const auto& entry : std::filesystem::recursive_directory_iterator{path_}) {
            if (!entry.is_regular_file()) continue;
            std::ostringstream content;
            content << std::ifstream{entry.path(), std::ios::binary}.rdbuf();
            found[entry.path().lexically_relative(path_)] = content.str();
        }
        return found;
    }

private:
    std::string path_ = testing::TempDir() + "s2s-XXXXXX";
};

/// What the call throws, as "MESSAGE [CODE]".
template <class Call>
std::string failure_of(Call call) {
    try {
        call();
    } catch (const Error& error) {
        return error.what() + (" [" + std::string{to_string(error.code())} + "]");
    }
    return "no failure";
}

}  // namespace s2s::cli
