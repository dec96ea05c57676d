#pragma once

#include <s2s/core/settings.hpp>
#include <s2s/core/text.hpp>
#include <s2s/core/units.hpp>
#include <s2s/error.hpp>

// What the tables of settings are made with.

namespace s2s::core {

Transport parse_transport(std::string_view text);
decltype(ClientOptions::address_map) parse_pairs(std::string_view text);

template <SettingKind Kind, class Value>
void read_setting(Value& value, std::string_view text) {
    if constexpr (std::is_same_v<Value, Transport>) {
        value = parse_transport(text);
    } else if constexpr (Kind == SettingKind::map) {
        value = parse_pairs(text);
    } else if constexpr (Kind == SettingKind::flag) {
        value = parse_flag(text);
    } else if constexpr (Kind == SettingKind::count) {
        value = parse_count(text);
    } else if constexpr (Kind == SettingKind::size) {
        value = parse_size(text);
    } else if constexpr (Kind == SettingKind::duration) {
        value = parse_duration(text);
    } else {
        value = text;
    }
}

template <SettingKind Kind, class Value>
std::string show_setting(const Value& value) {
    if constexpr (std::is_same_v<Value, Transport>) {
        return std::string{to_string(value)};
    } else if constexpr (Kind == SettingKind::map) {
        std::string text;
        for (const auto& [from, to] : value) text.append(text.empty() ? "" : ",").append(from).append("=").append(to);
        return text;
    } else if constexpr (Kind == SettingKind::flag) {
        return value ? "true" : "false";
    } else if constexpr (Kind == SettingKind::count) {
        return std::to_string(value);
    } else if constexpr (Kind == SettingKind::size) {
        return format_size(value);
    } else if constexpr (Kind == SettingKind::duration) {
        return format_duration(value);
    } else {
        return value;
    }
}

/// `Path` is the chain of members that leads from the options to the value.
template <class Options, SettingKind Kind, auto... Path>
constexpr SettingOf<Options> make_setting(std::string_view name, std::string_view help) {
    return {name, Kind, help,
            [](Options& options, std::string_view text) { read_setting<Kind>((options.*....*Path), text); },
            [](const Options& options) { return show_setting<Kind>((options.*....*Path)); }};
}

template <class Options>
void apply_setting(std::span<const SettingOf<Options>> table, Options& options, std::string_view name,
                   std::string_view value) {
    std::vector<std::string_view> names;
    for (const auto& setting : table) {
        if (setting.name == name) return setting.apply(options, value);
        names.push_back(setting.name);
    }
    const auto meant = closest(name, names);
    throw Error{ErrorCode::bad_config, "There is no setting " + in_quotes(name) + "." +
                                           (meant ? " Did you mean " + std::string{*meant} + "?" : "")};
}

}  // namespace s2s::core
