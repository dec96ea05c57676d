#include "config/schema.hpp"

#include "config/options.hpp"
#include "config/step_readers.hpp"

#include <boost/json.hpp>

#include <map>

namespace s2s::bridge {
namespace {

namespace json = boost::json;

/// Any value can be `${env:NAME}`, so each may be text.
json::object type_of(Kind kind) {
    const json::array scalar{"string", "number", "boolean"};
    switch (kind) {
        case Kind::flag: return {{"type", json::array{"boolean", "string"}}};
        case Kind::count:
        case Kind::size:
        case Kind::duration: return {{"type", json::array{"integer", "string"}}};
        case Kind::list: return {{"type", json::array{"string", "array"}}, {"items", {{"type", scalar}}}};
        case Kind::map: return {{"type", "object"}, {"additionalProperties", {{"type", scalar}}}};
        case Kind::section: return {};
        default: return {{"type", scalar}};
    }
}

json::object group() {
    return {{"type", "object"}, {"additionalProperties", false}, {"properties", json::object{}}};
}

json::object reference(std::string_view scope) {
    return {{"$ref", "#/$defs/" + std::string{scope}}};
}

json::object one_or_list(const json::object& one) {
    return {{"anyOf", json::array{one, json::object{{"type", "array"}, {"items", one}}}}};
}

json::object schema_of(const Option& option) {
    static const std::map<std::string_view, json::object> sections{
        {"nifi", one_or_list(reference("nifi"))},
        {"kafka", one_or_list(reference("kafka"))},
        {"server", reference("server")},
        {"defaults", reference("route")},
        {"steps", reference("steps")},
        {"chains", {{"type", "object"}, {"additionalProperties", reference("steps")}}},
        {"routes", {{"type", "object"}, {"additionalProperties", reference("route")}}},
    };
    const auto section = option.kind == Kind::section ? sections.find(option.name) : sections.end();
    auto schema = section != sections.end() ? section->second : type_of(option.kind);
    schema["description"] = option.help;
    if (!option.preset.empty()) schema["default"] = option.preset;
    return schema;
}

json::object schema_of(Scope scope) {
    auto top = group();
    for (const auto& option : all_options()) {
        if (option.scope != scope) continue;
        auto* properties = &top["properties"].as_object();
        auto name = option.name;
        for (auto dot = name.find('.'); dot != std::string_view::npos; dot = name.find('.')) {
            auto& nested = properties->emplace(name.substr(0, dot), group()).first->value().as_object();
            nested["type"] = json::array{"object", "string"};
            if (!name.starts_with("format.")) nested["pattern"] = "^none$";
            properties = &nested["properties"].as_object();
            name.remove_prefix(dot + 1);
        }
        (*properties)[name] = schema_of(option);
    }
    return top;
}

json::object schema_of_steps() {
    auto step = group();
    for (const auto name : step_names()) step["properties"].as_object()[name] = true;
    step["properties"].as_object()["else"] = true;
    return one_or_list(step);
}

}  // namespace

std::string config_schema() {
    auto schema = schema_of(Scope::top);
    schema["$schema"] = "https://json-schema.org/draft/2020-12/schema";
    schema["title"] = "The config of s2s-bridge";
    schema["$defs"] = {{"nifi", schema_of(Scope::nifi)},
                       {"kafka", schema_of(Scope::kafka)},
                       {"server", schema_of(Scope::server)},
                       {"route", schema_of(Scope::route)},
                       {"steps", schema_of_steps()}};
    return json::serialize(schema) + '\n';
}

}  // namespace s2s::bridge
