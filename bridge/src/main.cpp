#include "admin/admin.hpp"
#include "config/load.hpp"
#include "config/schema.hpp"
#include "doctor/doctor.hpp"
#include "doctor/server_checks.hpp"
#include "letters/commands.hpp"
#include "provision/provision.hpp"
#include "run/run.hpp"
#include "try/try.hpp"

#include <s2s/context.hpp>
#include <s2s/core/text.hpp>
#include <s2s/error.hpp>

#include <librdkafka/rdkafka.h>
#include <CLI/CLI.hpp>

#include <csignal>
#include <iostream>

namespace {

constexpr int exit_failure = 1;
constexpr int exit_bad_config = 2;
constexpr int exit_bad_data = 6;

int report_sound(const std::string& file, const s2s::bridge::Config& config) {
    const auto routes = config.routes.size();
    std::cout << file << ": " << routes << (routes == 1 ? " route" : " routes") << ", no faults\n";
    for (const auto& route : config.routes) {
        if (route.listen) std::cout << s2s::bridge::describe_own_port(route) << '\n';
    }
    return 0;
}

void add_options(CLI::App& command, s2s::bridge::ProvisionOptions& options) {
    command.add_flag("--apply", options.apply, "Make it, and not only show it");
    command.add_option("--partitions", options.partitions, "Of new topics, in place of the broker's default")
        ->check(CLI::PositiveNumber);
    command.add_option("--replicas", options.replicas, "Likewise")->check(CLI::PositiveNumber);
    auto* cert = command.add_option("--admin-cert", options.admin.tls.cert, "Change NiFi as this PEM certificate");
    cert->needs(command.add_option("--admin-key", options.admin.tls.key, "Its key")->needs(cert));
    command.add_option("--admin-user", options.admin.user, "Or as this user, whose password is in S2S_ADMIN_PASSWORD")
        ->excludes(cert)
        ->each([&](const std::string&) {
            if (const char* password = std::getenv("S2S_ADMIN_PASSWORD")) options.admin.password = password;
        });
    command.add_option("--identity", options.identity, "The bridge's name in NiFi, if not its certificate's or user's");
}

int run_command(int argc, char** argv) {
    CLI::App app{"Moves data between NiFi ports and Kafka topics.", "s2s-bridge"};
    app.set_version_flag("--version",
                         "s2s-bridge " + std::string{s2s::version()} + ", with librdkafka " + rd_kafka_version_str());
    app.footer("Exit status: 0 done, 1 a failure, 2 bad arguments or a bad config, 6 a bad record in try.");
    app.require_subcommand(1);
    app.failure_message(CLI::FailureMessage::help);

    std::string file;
    const auto add_command = [&](const char* name, const char* help) {
        auto* command = app.add_subcommand(name, help);
        command->add_option("FILE", file, "The YAML config")->required();
        return command;
    };
    s2s::bridge::Inputs inputs;
    bool watch = false;
    bool as_json = false;
    s2s::bridge::ProvisionOptions provisioning;
    auto* run = add_command("run", "Run the routes until SIGTERM or SIGINT. SIGHUP reloads the config");
    run->add_flag("--watch", watch, "Reload whenever the config, a feed, a secret or a certificate changes");
    auto* check = add_command("check", "List every fault of a config, without connecting");
    check->add_flag("--no-secrets", inputs.no_secrets, "Need no variable, secret or certificate");
    add_command("doctor", "Find out whether the servers will let the routes run, without moving data");
    auto* status = add_command("status", "Show the state of each route of the running bridge");
    status->add_flag("--json", as_json, "As /api/status gives it");
    auto* provision =
        add_command("provision", "Show the topics, ports and policies that the routes lack, or make them");
    add_options(*provision, provisioning);
    s2s::bridge::Trial trial;
    auto* try_route = add_command("try", "Run a route's steps on a file, and print the records");
    try_route->add_option("ROUTE", trial.route, "The route")->required();
    try_route->add_option("SAMPLE", trial.sample, "Content, or a dead letter from show")->required();
    try_route->add_option("-a,--attribute", trial.attributes, "NAME=VALUE")->allow_extra_args(false);
    try_route->add_flag("--no-secrets", inputs.no_secrets, "Need no variable, secret or certificate");
    const auto* schema = app.add_subcommand("schema", "Print a JSON Schema of the config, for editors");
    s2s::bridge::LetterCommands letters{
        *add_command("dead-letters", "List, show or replay the records that could not be delivered"),
        *add_command("skip", "Move a running route past the record that it is held at")};
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : exit_bad_config;
    }

    if (schema->parsed()) return (std::cout << s2s::bridge::config_schema()).flush() ? 0 : exit_failure;

    // Whoever is on call need not be able to read the secrets.
    inputs.no_secrets = inputs.no_secrets || status->parsed();
    auto loaded = s2s::bridge::load_config(file, inputs);
    if (!loaded.config || !(run->parsed() || status->parsed())) std::cerr << loaded.remarks;
    if (status->parsed()) {
        // A bridge runs on when its config is spoilt, and that is when it is asked.
        const auto known = loaded.config.value_or(loaded.faulty.value_or(s2s::bridge::Config{}));
        return s2s::bridge::print_status(known, as_json, std::cout) && loaded.config ? 0 : exit_failure;
    }
    if (!loaded.config) return exit_bad_config;
    if (run->parsed()) return s2s::bridge::run(file, std::move(loaded), std::move(inputs), watch);
    const auto& config = *loaded.config;

    if (try_route->parsed()) return s2s::bridge::try_route(config, trial, std::cout) ? 0 : exit_bad_data;
    if (letters.parsed()) return letters.run(config);
    if (check->parsed()) return config.broken_feeds.empty() ? report_sound(file, config) : exit_bad_config;
    const bool well = provision->parsed() ? s2s::bridge::provision(config, provisioning, std::cout)
                                          : s2s::bridge::doctor(config, std::cout);
    return well && config.broken_feeds.empty() ? 0 : exit_failure;
}

}  // namespace

int main(int argc, char** argv) {
    // OpenSSL writes to sockets that a broker may have closed, and a log's reader may go away.
    std::signal(SIGPIPE, SIG_IGN);
    try {
        return run_command(argc, argv);
    } catch (const s2s::Error& error) {
        std::cerr << "s2s-bridge: " << s2s::core::with_code(error) << '\n';
        return error.code() == s2s::ErrorCode::bad_config ? exit_bad_config : exit_failure;
    } catch (const std::exception& error) {
        std::cerr << "s2s-bridge: " << error.what() << '\n';
        return exit_failure;
    }
}
