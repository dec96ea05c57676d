#include "config/step_readers.hpp"

#include "config/kafka_readers.hpp"
#include "config/readers.hpp"

#include <s2s/core/base64.hpp>
#include <s2s/core/text.hpp>
#include <s2s/core/units.hpp>
#include <s2s/records/processor.hpp>

#include <charconv>

namespace s2s::bridge {
namespace {

using Shape = yaml::Node::Shape;
using KeyReaders = std::map<std::string_view, std::function<void(const Value&)>>;

void read_keys(const Value& mapping, const KeyReaders& readers) {
    std::vector<std::string_view> names;
    for (const auto& [name, read] : readers) names.push_back(name);
    for (const auto& entry : mapping.keyword_entries()) {
        if (const auto reader = readers.find(entry.key()); reader != readers.end()) {
            entry.attempt([&] { reader->second(entry); });
        } else {
            entry.fault_at_key("unknown key. " + suggest(entry.key(), names, "The keys here are"));
        }
    }
}

std::function<void(const Value&)> flag_into(bool& flag) {
    return [&flag](const Value& value) { flag = core::parse_flag(value.text()); };
}

std::function<void(const Value&)> text_into(std::string& text) {
    return [&text](const Value& value) { text = value.filled_text(); };
}

records::Text read_text(const Value& value) {
    auto text = value.record_text();
    for (const auto& reference : text.references()) {
        if (!reference.field.empty()) records::check_path(reference.field);
    }
    return records::text_of(std::move(text));
}

records::Type read_type(const Value& value) {
    std::vector<std::string_view> names;
    for (int type = 0; type <= static_cast<int>(records::Type::record); ++type) {
        names.push_back(name_of(static_cast<records::Type>(type)));
    }
    return static_cast<records::Type>(std::ranges::find(names, read_choice(value, names)) - names.begin());
}

long double read_bound(const Value& value) {
    const auto text = value.text();
    long double bound = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), bound);
    if (error != std::errc{} || end != text.data() + text.size()) refuse(value.as_written() + " is not a number.");
    return bound;
}

records::Test read_test(const Value& value) {
    records::Test test;
    if (value.shape() != Shape::mapping) {
        for (const auto& item : value.items()) test.values.push_back(item.text());
        return test;
    }
    read_keys(value, {{"exists", [&](auto& each) { test.exists = core::parse_flag(each.text()); }},
                      {"type", [&](auto& each) { test.type = read_type(each); }},
                      {"pattern", text_into(test.pattern)},
                      {"min", [&](auto& each) { test.min = read_bound(each); }},
                      {"max", [&](auto& each) { test.max = read_bound(each); }},
                      {"not", [&](auto& each) { test.fails.push_back(read_test(each)); }},
                      {"optional", flag_into(test.optional)}});
    return test;
}

std::vector<records::Condition> read_conditions(const Value& mapping) {
    std::vector<records::Condition> conditions;
    for (const auto& entry : mapping.entries()) {
        entry.attempt([&] { conditions.push_back({entry.key(), read_test(entry)}); });
    }
    return conditions;
}

records::Map::Rule read_rule(const Value& entry) {
    records::Map::Rule rule{.field = entry.key()};
    records::check_path(rule.field);
    const auto read_sources = [&](const Value& value) {
        for (const auto& item : value.items()) rule.from.push_back(read_text(item));
    };
    if (entry.shape() != Shape::mapping) {
        read_sources(entry);
        return rule;
    }
    read_keys(entry, {{"from", read_sources},
                      {"type", [&](auto& each) { rule.type = read_type(each); }},
                      {"default", [&](auto& each) { rule.fallback = each.text(); }},
                      {"trim", flag_into(rule.trim)},
                      {"optional", flag_into(rule.optional)}});
    return rule;
}

records::Lookup read_lookup(const Value& body) {
    records::Lookup step;
    auto& table = step.table;
    const auto read_values = [&](const Value& values) {
        for (const auto& entry : values.entries()) table.values[entry.key()] = entry.text();
    };
    const auto read_table = [&](const Value& value) {
        read_keys(value, {{"values", read_values},
                          {"file", [&](auto& each) { table.file = each.path(); }},
                          {"key", text_into(table.key)},
                          {"value", text_into(table.value)},
                          {"topic", [&](auto& each) { table.topic = read_one_topic(each); }}});
    };
    read_keys(body, {{"key", [&](auto& each) { step.key = read_text(each); }},
                     {"table", read_table},
                     {"into", [&](auto& each) { step.into = each.verbatim(); }}});
    if (step.into.empty()) refuse("needs \"into\": the field or the attribute for what is found.");
    return step;
}

std::vector<std::string> read_verbatim(const Value& value) {
    std::vector<std::string> texts;
    for (const auto& item : value.items()) texts.push_back(item.verbatim());
    return texts;
}

/// Only those that the step uses, so that a new key leaves the other routes alone.
records::Keys read_cipher_keys(const Value* keys, const std::optional<std::string>& only) {
    records::Keys read;
    if (keys == nullptr) return read;
    auto& digest = keys->surroundings().inputs().digest;
    const auto before = digest;
    const auto entries = keys->entries();
    digest = before;
    for (const auto& entry : entries) {
        if (entry.key() != only.value_or(entry.key())) continue;
        keys->surroundings().inputs().note(entry.key());
        const auto key = entry.secret();
        read[entry.key()] = key == Surroundings::stand_in ? core::to_base64(std::string(32, '\0')) : key;
    }
    return read;
}

template <class Cipher>
Cipher read_cipher(const Value& body, const Value* keys) {
    Cipher step;
    KeyReaders readers{{"fields", [&](auto& each) { step.fields = read_verbatim(each); }},
                       {"optional", flag_into(step.optional)}};
    std::optional<std::string> only;
    if constexpr (std::is_same_v<Cipher, records::Encrypt>) {
        readers["key_id"] = [&](auto& each) { only = step.key_id = each.filled_text(); };
    }
    read_keys(body, readers);
    step.keys = read_cipher_keys(keys, only);
    return step;
}

}  // namespace

const std::vector<std::string_view>& step_names() {
    static const std::vector<std::string_view> names{"filter", "validate", "map",     "lookup", "set",
                                                     "remove", "encrypt",  "decrypt", "use"};
    return names;
}

records::Step read_step(const Value& body, const Value* keys) {
    const auto& name = body.key();
    if (name == "validate") return records::Validate{read_conditions(body)};
    if (name == "lookup") return read_lookup(body);
    if (name == "remove") return records::Remove{read_verbatim(body)};
    if (name == "encrypt") return read_cipher<records::Encrypt>(body, keys);
    if (name == "decrypt") return read_cipher<records::Decrypt>(body, keys);
    if (name == "filter") {
        records::Filter step;
        for (const auto& item : body.items()) step.any_of.push_back(read_conditions(item));
        return step;
    }
    if (name == "map") {
        records::Map step;
        for (const auto& entry : body.entries()) entry.attempt([&] { step.rules.push_back(read_rule(entry)); });
        return step;
    }
    records::Set step;
    for (const auto& entry : body.entries())
        entry.attempt([&] { step.values.emplace_back(entry.key(), read_text(entry)); });
    return step;
}

}  // namespace s2s::bridge
