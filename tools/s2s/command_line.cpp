#include "command_line.hpp"

#include "completion.hpp"
#include "help.hpp"

#include <s2s/core/sendable.hpp>
#include <s2s/core/text.hpp>
#include <s2s/core/units.hpp>

#include <CLI/CLI.hpp>

#include <sstream>

namespace s2s::cli {
namespace {

using Kind = core::SettingKind;
using Apply = std::function<void(const std::string&)>;

constexpr std::uint64_t most_parallel = 64;

Error usage_error(const std::string& message) {
    return {ErrorCode::bad_config, message};
}

/// An option with one value. If it is repeated, `apply` gets each in turn.
CLI::Option* add_value(CLI::App& app, const std::string& names, const std::string& type, const std::string& help,
                       Apply apply) {
    const auto apply_all = [apply = std::move(apply),
                            flag = names.substr(names.find("--"))](const CLI::results_t& values) {
        try {
            for (const auto& value : values) apply(value);
        } catch (const Error& error) {
            throw usage_error(flag + ": " + error.what());
        }
        return true;
    };
    return app.add_option(names, CLI::callback_t{apply_all}, help)
        ->type_name(type)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

std::string type_of(Kind kind) {
    switch (kind) {
        case Kind::list: return "LIST";
        case Kind::map: return "FROM=TO";
        case Kind::path: return "FILE";
        case Kind::count: return "N";
        case Kind::size: return "SIZE";
        case Kind::duration: return "TIME";
        default: return "TEXT";
    }
}

void add_setting(CLI::App& app, const SettingFlag& way, GivenFlags& given) {
    const auto kind = way.setting->kind;
    const auto usual = way.setting->show({});
    const auto help = std::string{way.setting->help} + (usual.empty() ? "" : " [" + usual + "]");
    const Apply keep = [&given, kind, flag = way.flag](const std::string& value) {
        auto& kept = given[flag];
        kept = (kind == Kind::list || kind == Kind::map) && !kept.empty() ? kept + ',' + value : value;
    };
    auto* option = kind == Kind::flag ? app.add_flag(way.flag)->description(help)->each(keep)
                   : way.names_a_file ? add_value(app, way.flag, "FILE", "The same, from a file", keep)
                                      : add_value(app, way.flag, type_of(kind), help, keep);
    option->group("Connection");
}

std::uint64_t parse_positive(const std::string& text, std::uint64_t most) {
    const auto count = core::parse_count(text);
    if (count < 1 || count > most) throw usage_error("this must be between 1 and " + std::to_string(most) + ".");
    return count;
}

void add_attribute(Attributes& attributes, std::string_view text) {
    const auto equals = text.find('=');
    if (equals == std::string_view::npos) throw usage_error(core::in_quotes(text) + " has no value. Write NAME=VALUE.");
    const AttributeView attribute{text.substr(0, equals), text.substr(equals + 1)};
    if (const auto why = core::why_unsendable({&attribute, 1})) throw usage_error(*why + ".");
    attributes.set(attribute.first, attribute.second);
}

void add_transfer_options(CLI::App& app, TransferRequest& request, const std::string& port_help) {
    app.add_option("PORT", request.port, port_help)->type_name("")->required();
    add_value(app, "--framing", "NAME", "none, lines, jsonl, json or flowfile-v3 [none]",
              [&](const std::string& name) { request.framing = &framing_named(name); });
    add_value(app, "--retry-for", "TIME", "How long to wait out a fault [30s, once NiFi has answered]",
              [&](const std::string& time) { request.retry_for = core::parse_duration(time); });
}

void add_send_options(CLI::App& app, SendRequest& request) {
    add_transfer_options(app, request, "Name or id of an input port");
    app.add_option("PATH", request.paths, "Files and folders; - or none for standard input")->type_name("");
    add_value(app, "-a,--attribute", "NAME=VALUE", "Set this on every FlowFile; may be repeated",
              [&](const std::string& text) { add_attribute(request.attributes, text); });
    add_value(app, "--parallel", "N", "Transactions side by side; order holds only with 1 [1]",
              [&](const std::string& text) { request.parallel = parse_positive(text, most_parallel); });
}

void add_receive_options(CLI::App& app, ReceiveRequest& request) {
    // With an empty command, as from a variable that is not set, NiFi would forget data that went nowhere.
    const auto keep_in = [](std::optional<std::string>& place) {
        return [&place](const std::string& text) {
            if (core::trim(text).empty()) throw usage_error("this is empty.");
            place = text;
        };
    };
    add_transfer_options(app, request, "Name or id of an output port");
    auto* folder = add_value(app, "--folder", "FOLDER", "Write a file for each FlowFile", keep_in(request.folder));
    add_value(app, "--exec", "COMMAND", "Pipe each FlowFile to this; NiFi keeps it unless the exit status is 0",
              keep_in(request.command))
        ->excludes(folder);
    add_value(app, "--count", "N", "Take at most this many", [&](const std::string& text) {
        request.count = parse_positive(text, std::numeric_limits<std::int64_t>::max());
    });
    auto* follow = app.add_flag("--follow", request.follow, "Keep waiting when the port is empty");
    app.add_flag("--peek", request.peek, "Show one batch, and leave it in NiFi")->excludes(follow);
}

/// No variable counts here, as those describe a client.
void add_serve_options(CLI::App& app, ServeRequest& request) {
    app.add_option("NAME", request.queues, "A queue, with an input port and an output port")->type_name("")->required();
    for (const auto& setting : core::server_settings()) {
        const bool secret = setting.kind == Kind::secret;
        const auto flag = flag_for(setting.name) + (secret ? "-file" : "");
        const auto usual = setting.show({});
        auto help =
            std::string{setting.help} + (secret ? ", in a file" : "") + (usual.empty() ? "" : " [" + usual + "]");
        if (setting.name == "raw_bind") help = "The same for RAW [a free port at that address]";
        const Apply apply = [&setting, &request, secret](const std::string& value) {
            setting.apply(request.options, secret ? read_secret(value) : value);
        };
        if (setting.kind == Kind::flag) {
            app.add_flag(flag)->description(help)->each(apply);
        } else {
            add_value(app, flag, secret ? "FILE" : type_of(setting.kind), help, apply);
        }
    }
}

std::vector<std::string> flags_of(const CLI::App& command) {
    std::vector<std::string> flags;
    for (const auto* app = &command; app != nullptr; app = app->get_parent()) {
        for (const auto* option : app->get_options()) {
            for (const auto& name : option->get_lnames()) flags.push_back("--" + name);
        }
    }
    return flags;
}

std::vector<CommandFlags> list_commands(const CLI::App& app) {
    std::vector<CommandFlags> commands;
    for (const auto* command : app.get_subcommands({})) commands.push_back({command->get_name(), flags_of(*command)});
    return commands;
}

std::string advice_for(std::string_view word, const std::vector<std::string>& known) {
    const std::vector<std::string_view> candidates{known.begin(), known.end()};
    const auto meant = core::closest(word, candidates);
    return meant ? " Did you mean " + std::string{*meant} + "?" : " See s2s --help.";
}

void refuse_strays(const CLI::App& app) {
    auto strays = app.remaining(true);
    std::erase(strays, "--");
    if (strays.empty()) return;
    const auto chosen = app.get_subcommands();
    const auto flag = std::ranges::find_if(strays, [](const std::string& word) { return word.starts_with('-'); });
    if (flag != strays.end()) {
        const auto name = flag->substr(0, flag->starts_with("--") ? flag->find('=') : 2);
        throw usage_error("There is no option " + core::printable(name) + "." +
                          advice_for(name, flags_of(chosen.empty() ? app : *chosen.front())));
    }
    if (!chosen.empty()) {
        throw usage_error(
            "There are too many arguments. Put quotes round a name with spaces, and write a switch as "
            "--compression or --compression=false.");
    }
    std::vector<std::string> names;
    for (const auto& entry : list_commands(app)) names.push_back(entry.command);
    throw usage_error("There is no such command." + advice_for(strays.front(), names));
}

}  // namespace

CommandLine parse_command_line(int argc, const char* const* argv) {
    CommandLine line;
    CLI::App app{"Sends data to Apache NiFi, and receives data from it, over Site-to-Site.", "s2s"};
    app.allow_extras()->fallthrough()->require_subcommand(0, 1)->footer(help::main);
    app.get_formatter()->column_width(38);
    app.set_version_flag("--version", "s2s " + std::string{version()});
    app.add_flag("--json", line.json, "Write results and errors as JSON");
    app.add_flag("-v,--verbose", line.verbose, "Say what the client does, on standard error");
    for (const auto& way : setting_flags()) add_setting(app, way, line.settings);

    const auto add = [&](Command command, const char* name, const char* summary, const std::string& examples) {
        return app.add_subcommand(name, summary)
            ->footer("s2s --help lists --url and the other connection settings.\n\nExamples:\n" + examples)
            ->callback([&line, command] { line.command = command; });
    };
    add(Command::ports, "ports", "List the ports that you may use", help::ports);
    add(Command::peers, "peers", "List NiFi's nodes", help::peers);
    add_send_options(*add(Command::send, "send", "Send files, folders or standard input", help::send), line.send);
    add_receive_options(
        *add(Command::receive, "receive", "Receive to standard output, a folder or a command", help::receive),
        line.receive);
    add(Command::doctor, "doctor", "Find out what stands between here and NiFi, moving no data", help::doctor)
        ->add_option("PORT", line.doctor_ports, "Ports that must be usable")
        ->type_name("");
    add(Command::cert, "cert", "Fetch NiFi's certificate, and show its fingerprint", help::cert);
    auto* serve = add(Command::serve, "serve", "Stand in for NiFi, with queues in memory", {});
    add_serve_options(*serve->footer(help::serve), line.serve);
    std::string shell;
    auto* completion = app.add_subcommand("completion", "Print a script that completes commands and flags");
    completion->footer(std::string{"Example:\n"} + help::completion);
    completion->add_option("SHELL", shell, "bash or zsh")->type_name("")->required();

    try {
        app.parse(argc, argv);
    } catch (const CLI::Success& request) {
        std::ostringstream answer;
        app.exit(request, answer);
        return {.answer = answer.str()};
    } catch (const CLI::ParseError& error) {
        refuse_strays(app);
        throw usage_error(core::printable(error.what()) + ". See s2s --help.");
    }
    refuse_strays(app);
    if (app.get_subcommands().empty()) throw usage_error("Give a command, such as send or receive. See s2s --help.");
    if (serve->parsed() && !line.settings.empty()) {
        throw usage_error(line.settings.begin()->first +
                          " is for a client here. Put a server's options after serve, "
                          "and see s2s serve --help.");
    }
    if (completion->parsed()) line.answer = completion_script(shell, list_commands(app));
    return line;
}

}  // namespace s2s::cli
