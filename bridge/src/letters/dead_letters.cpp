#include "letters/dead_letters.hpp"

#include "config/report.hpp"
#include "letters/replay.hpp"

#include <s2s/core/text.hpp>
#include <s2s/stream/time_text.hpp>

#include <unistd.h>

#include <iostream>
#include <map>
#include <set>

namespace s2s::bridge {
namespace {

using stream::LetterBox;
using Visitor = std::function<void(LetterBox&, std::vector<LetterBox::Entry>)>;

void warn(LogLevel level, std::string_view text) {
    if (level == LogLevel::warning) std::cerr << "s2s-bridge: " + std::string{text} + '\n';
}

/// A folder, or else a topic and its cluster.
using Place = std::tuple<std::string, std::string, std::size_t>;

std::set<Place> places_for(const Config& config, const LetterChoice& choice) {
    if (!choice.folder.empty()) return {{choice.folder, "", 0}};
    if (!choice.route.empty()) route_named(config, choice.route);
    std::set<Place> places;
    for (const auto& route : config.routes) {
        const auto& [topic, folder] = route.dead_letter;
        if (!choice.route.empty() && route.name != choice.route) continue;
        if (!topic.empty() || !folder.empty()) places.emplace(folder, topic, topic.empty() ? 0 : route.kafka);
    }
    if (!places.empty()) return places;
    throw Error{ErrorCode::bad_config, std::string{choice.route.empty() ? "No route has a" : "The route has no"} +
                                           " dead_letter. For records that skip has saved, give --folder."};
}

/// Gives whether each id that was asked for was found.
bool visit_letters(const Config& config, const LetterChoice& choice, const Visitor& visit) {
    const auto now = stream::wall_time();
    const auto earliest = choice.age ? stream::format_time(now - std::min(*choice.age, now.time_since_epoch())) : "";
    const std::set<std::string> ids{choice.ids.begin(), choice.ids.end()};
    const auto wanted = [&](const stream::letter::Notice& notice) {
        return (ids.empty() || ids.contains(notice.id)) && (choice.route.empty() || notice.route == choice.route) &&
               notice.time >= earliest;
    };
    auto missing = ids;
    for (const auto& [folder, topic, cluster_index] : places_for(config, choice)) {
        kafka::Cluster cluster{config.kafka[cluster_index], warn};
        const auto box = topic.empty() ? stream::open_folder(folder, warn) : cluster.letter_box(topic);
        auto entries = box->list(wanted);
        if (!choice.replayed_too) std::erase_if(entries, [](const auto& entry) { return entry.replayed; });
        for (const auto& entry : entries) missing.erase(entry.notice.id);
        visit(*box, std::move(entries));
    }
    for (const auto& id : missing) {
        warn(LogLevel::warning, "There is no dead letter " + core::in_quotes(id) + "." +
                                    (choice.replayed_too ? "" : " If it was replayed before, give --all."));
    }
    return missing.empty();
}

bool output_is_written() {
    if (std::cout.flush()) return true;
    throw Error{ErrorCode::io_error, "Cannot write to standard output."};
}

}  // namespace

const Route& route_named(const Config& config, const std::string& name) {
    const auto found = std::ranges::find(config.routes, name, &Route::name);
    if (found != config.routes.end()) return *found;
    std::vector<std::string_view> names;
    names.reserve(config.routes.size());
    for (const auto& route : config.routes) names.push_back(route.name);
    throw Error{ErrorCode::bad_config,
                "The config has no route " + core::in_quotes(name) + ". " + suggest(name, names, "It has")};
}

bool list_dead_letters(const Config& config, const LetterChoice& choice) {
    std::vector<LetterBox::Entry> all;
    const bool found = visit_letters(config, choice, [&](LetterBox&, std::vector<LetterBox::Entry> entries) {
        std::ranges::move(entries, std::back_inserter(all));
    });
    std::ranges::stable_sort(all, {}, [](const auto& entry) -> const auto& { return entry.notice.time; });
    std::cout << "TIME\tROUTE\tID\tSTATE\tBYTES\tCODE\tREASON\n";
    for (const auto& [notice, size, replayed] : all) {
        const auto shown = [](const std::string& text) { return core::printable(text, 1000); };
        std::cout << shown(notice.time) << '\t' << shown(notice.route) << '\t' << shown(notice.id) << '\t'
                  << (replayed ? "replayed" : "waiting") << '\t' << size << '\t' << shown(notice.code) << '\t'
                  << shown(notice.reason) << '\n';
    }
    return output_is_written() && found;
}

bool show_dead_letters(const Config& config, LetterChoice choice) {
    if (choice.ids.empty()) throw Error{ErrorCode::bad_config, "show needs the id of a record. list gives them."};
    if (isatty(STDOUT_FILENO) == 1) {
        throw Error{ErrorCode::bad_config, "show writes a FlowFile v3 package, which is not text. Add > FILE."};
    }
    choice.replayed_too = true;
    const bool found = visit_letters(config, choice, [](LetterBox& box, const std::vector<LetterBox::Entry>& entries) {
        for (const auto& entry : entries) box.read(entry, [](std::string_view run) { std::cout << run; });
    });
    return output_is_written() && found;
}

bool replay_dead_letters(const Config& config, const LetterChoice& choice) {
    std::size_t replayed = 0;
    std::size_t left = 0;
    const auto tell = [&](const LetterBox::Entry& entry, const std::optional<Error>& failure) {
        ++(failure ? left : replayed);
        if (!failure) return;
        warn(LogLevel::warning, "route " + core::printable(entry.notice.route) + ": record " +
                                    core::printable(entry.notice.id) + ": " + core::with_code(*failure));
    };
    const bool found = visit_letters(config, choice, [&](LetterBox& box, std::vector<LetterBox::Entry> entries) {
        std::map<std::string, std::vector<LetterBox::Entry>> by_route;
        for (auto& entry : entries) by_route[entry.notice.route].push_back(std::move(entry));
        for (const auto& [name, letters] : by_route) {
            const auto route = std::ranges::find(config.routes, name, &Route::name);
            const bool known = route != config.routes.end();
            if (known && !(route->listen && reads_kafka(*route))) {
                Replay{config, *route, box, warn, tell}.send(letters);
                continue;
            }
            const Error nowhere{ErrorCode::bad_config,
                                known ? "only the running bridge can offer it on a listen port. Replay with a config "
                                        "in which this route leads to a NiFi's port, or take it with show."
                                      : "the config has no such route. Use one that has."};
            for (const auto& entry : letters) tell(entry, nowhere);
        }
    });
    std::cout << "Replayed " << replayed << " of " << replayed + left << ".\n";
    return found && left == 0;
}

}  // namespace s2s::bridge
