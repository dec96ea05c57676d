#include "config/load.hpp"
#include "doctor/doctor.hpp"
#include "doctor/server_checks.hpp"
#include "letters/commands.hpp"
#include "run/run.hpp"

#include <s2s/context.hpp>
#include <s2s/error.hpp>

#include <librdkafka/rdkafka.h>
#include <CLI/CLI.hpp>

#include <csignal>
#include <iostream>

namespace {

constexpr int exit_failure = 1;
constexpr int exit_bad_config = 2;

int report_sound(const std::string& file, const s2s::bridge::Config& config) {
    const auto routes = config.routes.size();
    std::cout << file << ": " << routes << (routes == 1 ? " route" : " routes") << ", no faults\n";
    for (const auto& route : config.routes) {
        if (route.listen) std::cout << s2s::bridge::describe_own_port(route) << '\n';
    }
    return 0;
}

int run_command(int argc, char** argv) {
    CLI::App app{"Moves data between NiFi ports and Kafka topics.", "s2s-bridge"};
    app.set_version_flag("--version",
                         "s2s-bridge " + std::string{s2s::version()} + ", with librdkafka " + rd_kafka_version_str());
    app.footer("Exit status: 0 done, 1 a failure, 2 bad arguments or a bad config.");
    app.require_subcommand(1);
    app.failure_message(CLI::FailureMessage::help);

    std::string file;
    const auto add_command = [&](const char* name, const char* help) {
        auto* command = app.add_subcommand(name, help);
        command->add_option("FILE", file, "The YAML config")->required();
        return command;
    };
    const auto* run = add_command("run", "Run the routes until SIGTERM or SIGINT");
    const auto* check = add_command("check", "List every fault of a config, without connecting");
    add_command("doctor", "Find out whether the servers will let the routes run, without moving data");
    s2s::bridge::LetterCommands letters{
        *add_command("dead-letters", "List, show or replay the records that could not be delivered"),
        *add_command("skip", "Move a running route past the record that it is held at")};
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : exit_bad_config;
    }

    const auto [config, remarks] = s2s::bridge::load_config(file);
    std::cerr << remarks;
    if (!config) return exit_bad_config;
    if (check->parsed()) return report_sound(file, *config);
    if (letters.parsed()) return letters.run(*config);
    if (run->parsed()) return s2s::bridge::run(*config);
    return s2s::bridge::doctor(*config, std::cout) ? 0 : exit_failure;
}

}  // namespace

int main(int argc, char** argv) {
    // OpenSSL writes to sockets that a broker may have closed, and a log's reader may go away.
    std::signal(SIGPIPE, SIG_IGN);
    try {
        return run_command(argc, argv);
    } catch (const s2s::Error& error) {
        std::cerr << "s2s-bridge: " << error.what() << " [" << to_string(error.code()) << "]\n";
        return error.code() == s2s::ErrorCode::bad_config ? exit_bad_config : exit_failure;
    } catch (const std::exception& error) {
        std::cerr << "s2s-bridge: " << error.what() << '\n';
        return exit_failure;
    }
}
