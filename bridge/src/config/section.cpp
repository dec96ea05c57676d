#include "config/section.hpp"

#include <s2s/core/text.hpp>

#include <algorithm>

namespace s2s::bridge {
namespace {

/// The keys that may stand under `prefix`, which is empty or ends with a dot.
std::vector<std::string_view> keys_under(Scope scope, std::string_view prefix) {
    std::vector<std::string_view> keys;
    for (const auto& option : all_options()) {
        if (option.scope != scope || !option.name.starts_with(prefix)) continue;
        const auto key = head_of(option.name.substr(prefix.size()));
        if (std::ranges::count(keys, key) == 0) keys.push_back(key);
    }
    return keys;
}

const Option* find_option(Scope scope, std::string_view name) {
    const auto options = all_options();
    const auto found = std::ranges::find_if(
        options, [&](const Option& option) { return option.scope == scope && option.name == name; });
    return found == options.end() ? nullptr : &*found;
}

/// Where else a key of this name may stand. A wrong indentation is the usual way to misplace one.
std::vector<std::string> other_places(std::string_view key) {
    std::vector<std::string> places;
    for (const auto& option : all_options()) {
        auto name = full_name(option);
        if (name == key || name.ends_with("." + std::string{key})) places.push_back(std::move(name));
    }
    return places;
}

/// As in `dead_letter: none`, which is plainer than an empty mapping.
bool turns_off(const Value& group) {
    return group.shape() == yaml::Node::Shape::scalar && core::equals_ignoring_case(group.as_written(), "\"none\"");
}

}  // namespace

std::string_view head_of(std::string_view name) noexcept {
    return name.substr(0, name.find('.'));
}

bool Section::Setting::apply_to(Draft& draft) const {
    if (!option->apply) return true;
    auto& inputs = value.surroundings().inputs();
    inputs.digest = 0;
    inputs.note(option->name);
    const bool sound = value.attempt([&] { option->apply(draft, value); });
    // The sum makes the order of settings not matter, and the hash ties each value to its name.
    const auto digest = std::hash<std::string>{}(std::to_string(inputs.digest));
    if (option->name != "paused" && option->name != "silent_after") draft.digest += digest;
    return sound;
}

Section::Section(const Value& mapping, Scope scope) : scope_{scope} {
    read(mapping, "");
}

void Section::read(const Value& mapping, const std::string& prefix) {
    const auto keys = keys_under(scope_, prefix);
    std::vector<Value> entries;
    if (!mapping.attempt([&] { entries = mapping.keyword_entries(); })) {
        for (const auto key : keys) faulty_.push_back(prefix + std::string{key});
    }
    for (const auto& entry : entries) {
        const auto name = prefix + entry.key();
        if (std::ranges::count(keys, entry.key()) == 0) {
            report_unknown(entry, prefix);
        } else if (const auto* option = find_option(scope_, name)) {
            settings_.push_back({option, entry.named(name)});
        } else {
            groups_.push_back(name);
            // As in `format: csv`.
            const auto* type =
                entry.shape() == yaml::Node::Shape::scalar ? find_option(scope_, name + ".type") : nullptr;
            if (type != nullptr) {
                settings_.push_back({type, entry.named(name)});
                continue;
            }
            if (!turns_off(entry)) read(entry.named(name), name + ".");
        }
    }
}

void Section::report_unknown(const Value& entry, const std::string& prefix) {
    const auto keys = keys_under(scope_, prefix);
    const auto& key = entry.key();
    std::string fix;
    if (const auto head = head_of(key); head != key && find_option(scope_, prefix + key) != nullptr) {
        faulty_.push_back(prefix + key);
        fix = "Nest it, as in " + std::string{head} + ": {" + key.substr(head.size() + 1) + ": ...}.";
    } else if (const auto places = other_places(key); !places.empty()) {
        fix = "Check the indentation: it belongs at " + quoted_list({places.begin(), places.end()}) + ".";
    } else if (scope_ == Scope::kafka && head != key) {
        fix = "A property of librdkafka goes under \"properties\".";
    } else {
        if (const auto meant = core::closest(key, keys)) faulty_.push_back(prefix + std::string{*meant});
        fix = suggest(key, keys, "The keys here are");
    }
    entry.named(prefix + key).fault_at_key("unknown key. " + fix);
}

const Value* Section::find(std::string_view name) const noexcept {
    const auto found = std::ranges::find(settings_, name, [](const Setting& setting) { return setting.option->name; });
    return found == settings_.end() ? nullptr : &found->value;
}

bool Section::has(std::string_view name) const noexcept {
    return find(name) != nullptr || std::ranges::count(groups_, name) > 0;
}

bool Section::lacks(std::string_view name) const noexcept {
    return !has(name) && std::ranges::count(faulty_, name) == 0 && std::ranges::count(faulty_, head_of(name)) == 0;
}

bool Section::apply_to(Draft& draft) const {
    bool sound = faulty_.empty();
    for (const auto& setting : settings_) sound = setting.apply_to(draft) && sound;
    return sound;
}

}  // namespace s2s::bridge
