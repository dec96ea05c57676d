#include "config/feeds.hpp"

#include "config/section.hpp"

#include <s2s/core/text.hpp>
#include <s2s/error.hpp>

#include <algorithm>
#include <set>

namespace s2s::bridge {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_feeds = 10'000;

/// Editors and Kubernetes keep files of their own beside the real ones.
bool is_feed(const fs::directory_entry& entry, const std::string& pattern) {
    const auto name = core::to_lower(entry.path().filename().native());
    std::error_code unknown;
    if (name.starts_with('.') || name.starts_with('~') || entry.is_directory(unknown)) return false;
    if (pattern.empty()) return name.ends_with(".yaml") || name.ends_with(".yml");
    return core::matches_pattern(core::to_lower(pattern), name);
}

void list_feeds(const Value& item, std::set<fs::path>& files) {
    auto folder = item.surroundings().locate(item.filled_text()).lexically_normal();
    std::error_code error;
    std::string pattern;
    if (!is_directory(folder, error)) {
        pattern = folder.filename();
        folder = folder.parent_path();
    }
    item.surroundings().inputs().files.add(folder);
    const auto before = files.size();
    for (fs::directory_iterator entry{folder, error}; !error && entry != fs::directory_iterator{};
         entry.increment(error)) {
        if (is_feed(*entry, pattern)) files.insert(entry->path());
        if (files.size() > most_feeds) refuse("names over " + std::to_string(most_feeds) + " files. Narrow it.");
    }
    const bool names_one_file = !pattern.empty() && pattern.find('*') == std::string::npos;
    if (error || (names_one_file && files.size() == before) || pattern.find('\\') != std::string::npos) {
        refuse(item.as_written() +
               " cannot be read. Name a folder, or files in one, as in feeds/*.yaml. Only / parts " +
               "a path, and a relative one starts at the config file.");
    }
}

void read_routes_of(const Value& file, RouteReader& reader, const Config& config) {
    file.attempt([&] {
        bool has_routes = false;
        for (const auto& entry : file.keyword_entries()) {
            has_routes = has_routes || entry.key() == "routes";
            if (entry.key() == "routes") {
                reader.read_all(entry);
            } else {
                entry.fault_at_key("a feed's file holds only \"routes\". Move this under it, or to the main file.");
            }
        }
        if (!has_routes) refuse("has no \"routes\". Add them, or delete the file to remove its routes.");
    });
    if (reader.needs().nifi && config.nifi.empty()) {
        file.fault("the main file has no NiFi. Add one there, as in nifi: {url: \"https://nifi-1:8443\"}.");
    }
}

/// Gives whether it is sound. If not, nothing of it is kept.
bool read_feed(const fs::path& file, const std::string& text, Inputs& inputs, Report& report, RouteReader& reader,
               Config& config) {
    const auto claims = reader.claims();
    const auto routes = config.routes.size();
    if (const auto root = yaml::parse(text, report)) {
        Surroundings surroundings{file, inputs};
        read_routes_of(Value{*root, surroundings, report}, reader, config);
    }
    if (report.fault_count() == 0) return true;
    reader.restore(claims);
    config.routes.resize(routes);
    return false;
}

}  // namespace

std::string read_feeds(const Value& include, RouteReader& reader, Draft& draft) {
    std::set<fs::path> listed;
    include.attempt([&] {
        for (const auto& item : include.items()) item.attempt([&] { list_feeds(item, listed); });
    });
    auto& inputs = include.surroundings().inputs();
    listed.erase(include.surroundings().file());
    std::erase_if(inputs.sound_feeds, [&](const auto& feed) { return !listed.contains(feed.first); });

    struct Feed {
        fs::path file;
        std::string text;
        Report report;
        bool unchanged;
    };
    std::vector<Feed> feeds;
    for (const auto& file : listed) {
        const auto shown = file.lexically_proximate(include.surroundings().file().parent_path());
        auto& feed = feeds.emplace_back(Feed{file, {}, Report{shown.native()}, false});
        inputs.files.add(file);
        try {
            feed.text = read_small_file(file);
        } catch (const Error& error) {
            feed.report.fault({}, "", error.what());
        }
        feed.unchanged = inputs.sound_feeds.contains(file) && inputs.sound_feeds[file] == feed.text;
    }
    // Where two files claim one port or name, the fault is the later one's, and that must not be one that runs.
    std::ranges::stable_sort(feeds, std::greater{}, [&](const Feed& feed) {
        return std::pair{feed.unchanged, inputs.sound_feeds.contains(feed.file)};
    });

    std::string remarks;
    for (auto& [file, text, report, unchanged] : feeds) {
        if (report.fault_count() == 0 && read_feed(file, text, inputs, report, reader, draft.config)) {
            inputs.sound_feeds[file] = text;
        } else {
            auto& broken = draft.config.broken_feeds.emplace_back(BrokenFeed{report.file(), report.text()});
            if (const auto sound = inputs.sound_feeds.find(file); sound != inputs.sound_feeds.end()) {
                Report unheard{""};
                broken.runs_on = read_feed(file, sound->second, inputs, unheard, reader, draft.config);
                broken.would_stop = !broken.runs_on;
            }
        }
        remarks += report.text();
    }
    return remarks;
}

}  // namespace s2s::bridge
