#include "command_line.hpp"
#include "commands.hpp"
#include "connection.hpp"
#include "io/output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <memory>
#include <span>

namespace s2s::cli {
namespace {

/// A closed standard stream would have its number taken by a socket, and data for it would go there.
/// What is put in its place is open the wrong way round, so that using it still fails.
void occupy_closed_streams() {
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (::fcntl(stream, F_GETFD) < 0) ::open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    }
}

/// `s2s cert` comes before there is anything to trust, so it must work whatever the other settings say.
ClientOptions without_credentials(const ClientOptions& options) {
    return {.url = options.url,
            .tls = {.server_name = options.tls.server_name},
            .proxy = options.proxy,
            .address_map = options.address_map,
            .timeout = options.timeout,
            .connect_timeout = options.connect_timeout};
}

ExitStatus run(const CommandLine& line, const std::shared_ptr<Console>& console) {
    if (line.answer) {
        print(*line.answer);
        return ExitStatus::done;
    }
    const auto log = [console, verbose = line.verbose](LogLevel level, std::string_view message) {
        if (verbose || level == LogLevel::warning) console->log(level, message);
    };
    const Context context{{.log = log}};
    if (line.command == Command::serve) return serve(context, *console, line.serve);

    auto options = read_options(line.settings, [](const char* name) { return std::getenv(name); });
    if (line.command == Command::cert) options = without_credentials(options);
    check_options(options);

    const Session session{context, std::move(options), *console};
    switch (line.command) {
        case Command::ports: return list_ports(session);
        case Command::peers: return list_peers(session);
        case Command::send: return send(session, line.send);
        case Command::receive: return receive(session, line.receive);
        case Command::doctor: return doctor(session, line.doctor_ports);
        case Command::serve:
        case Command::cert: break;
    }
    return show_certificates(session);
}

ExitStatus run(std::span<char*> arguments) {
    // Until the arguments are understood, a guess decides how a fault in them is shown.
    auto console = std::make_shared<Console>(std::ranges::count(arguments, std::string_view{"--json"}) > 0);
    try {
        const auto line = parse_command_line(static_cast<int>(arguments.size()), arguments.data());
        console = std::make_shared<Console>(line.json);
        return run(line, console);
    } catch (const Error& error) {
        console->report(error);
        return exit_status_for(error);
    } catch (const std::exception& error) {
        console->report({ErrorCode::io_error, error.what()});
        return ExitStatus::failure;
    }
}

}  // namespace
}  // namespace s2s::cli

int main(int argc, char** argv) {
    s2s::cli::occupy_closed_streams();
    // A reader that has gone away must be an error like any other, so that NiFi gets its FlowFiles back at once.
    std::signal(SIGPIPE, SIG_IGN);
    return static_cast<int>(s2s::cli::run({argv, static_cast<std::size_t>(argc)}));
}
