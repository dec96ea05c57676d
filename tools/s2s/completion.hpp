#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace s2s::cli {

struct CommandFlags {
    std::string command;
    std::vector<std::string> flags;
};

/// A script for "bash" or "zsh". Throws `bad_config` for any other shell.
std::string completion_script(std::string_view shell, const std::vector<CommandFlags>& commands);

}  // namespace s2s::cli
