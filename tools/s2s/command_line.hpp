#pragma once

#include "commands.hpp"
#include "connection.hpp"

#include <optional>
#include <string>
#include <vector>

namespace s2s::cli {

enum class Command { ports, peers, send, receive, doctor, cert, serve };

struct CommandLine {
    /// Help, the version or a completion script. If there is one, printing it is all there is to do.
    std::optional<std::string> answer{};

    Command command = Command::ports;
    GivenFlags settings{};
    bool json = false;
    bool verbose = false;
    SendRequest send{};
    ReceiveRequest receive{};
    std::vector<std::string> doctor_ports{};
    ServeRequest serve{};
};

/// Throws `bad_config`. Its message repeats no stray argument, as that may be a password after a mistyped flag.
CommandLine parse_command_line(int argc, const char* const* argv);

}  // namespace s2s::cli
