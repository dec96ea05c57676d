#pragma once

#include "letters/dead_letters.hpp"
#include "run/control.hpp"

#include <s2s/core/text.hpp>
#include <s2s/core/units.hpp>

#include <CLI/CLI.hpp>

#include <filesystem>
#include <iostream>

namespace s2s::bridge {

/// The arguments of `dead-letters` and `skip`. It is in a header, so that CLI11 is compiled only once.
class LetterCommands {
public:
    LetterCommands(CLI::App& dead_letters, CLI::App& skip) : dead_letters_{dead_letters}, skip_{skip} {
        dead_letters.add_option("ACTION", action_, "What to do with them")
            ->required()
            ->check(CLI::IsMember({"list", "show", "replay"}));
        dead_letters.add_option("ID", choice_.ids, "Only these records, as list names them");
        dead_letters.add_option("--route", choice_.route, "Only those of this route");
        dead_letters.add_option("--since", since_, "Only those of this last stretch of time, such as 2h");
        dead_letters.add_option("--folder", choice_.folder, "Look here, in place of the routes' dead_letter")
            ->check(CLI::ExistingDirectory);
        dead_letters.add_flag("--all", choice_.replayed_too, "Also those that were replayed before");

        skip.add_option("ROUTE", request_.route, "The route that is held")->required();
        skip.add_option("ID", request_.record, "The record, as the log names it")->required();
        auto* fate = skip.add_option_group("What becomes of the record");
        fate->add_option("--folder", request_.folder, "Save it here, as a dead letter")->check(CLI::ExistingDirectory);
        fate->add_flag("--discard", discard_, "Lose it");
        fate->require_option(1);
    }

    [[nodiscard]] bool parsed() const { return dead_letters_.parsed() || skip_.parsed(); }

    /// Gives the exit status.
    int run(const Config& config) {
        if (skip_.parsed()) return skip(config);
        if (!since_.empty()) choice_.age = core::parse_duration(since_);
        if (action_ == "list") return list_dead_letters(config, choice_) ? 0 : 1;
        if (action_ == "show") return show_dead_letters(config, choice_) ? 0 : 1;
        return replay_dead_letters(config, choice_) ? 0 : 1;
    }

private:
    int skip(const Config& config) {
        route_named(config, request_.route);
        if (!discard_) request_.folder = std::filesystem::absolute(request_.folder);
        request_skip(config.name, request_);
        std::cout << (discard_ ? "Discarded " : "Saved and skipped ") << core::printable(request_.record) << ".\n";
        return 0;
    }

    const CLI::App& dead_letters_;
    const CLI::App& skip_;
    std::string action_;
    std::string since_;
    LetterChoice choice_;
    SkipRequest request_;
    bool discard_ = false;
};

}  // namespace s2s::bridge
