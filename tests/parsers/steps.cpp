#include "parsers.hpp"
#include "records/outcome.hpp"

namespace s2s::test {
namespace {

using namespace records;
using namespace std::string_literals;
using enum FormatType;

/// One input stands for several texts, with a zero byte after each.
std::string take_text(std::string_view& bytes) {
    std::string text{bytes.substr(0, bytes.find('\0'))};
    bytes.remove_prefix(std::min(text.size() + 1, bytes.size()));
    return text;
}

bool is_good(const Outcome& outcome) {
    require(outcome.acknowledged, "a FlowFile ends as records or as dead letters");
    for (const auto& fault : outcome.faults) require_showable(fault);
    return outcome.faults.empty() && !outcome.records.empty();
}

/// Writing can take a record over the limits for reading, and that is said.
void require_readable(FormatType format, const Outcome& written, const std::vector<AttributeView>& attributes = {}) {
    for (const auto& record : written.records) {
        if (record.empty()) continue;
        for (const auto& fault : outcome_of({.from = {format}, .to = {jsonl}}, record, SIZE_MAX, attributes).faults) {
            const auto says = [&](std::string_view words) { return fault.find(words) != std::string::npos; };
            require(says("is nested more") || says("max_record_size") || says("as several records"),
                    "what was written can be read");
        }
    }
}

bool check_formats(std::string_view bytes) {
    bool good = false;
    for (const auto format : {csv, json, jsonl, avro}) {
        const Pipeline pipeline{.from = {format}, .to = {jsonl}};
        const auto whole = outcome_of(pipeline, bytes);
        good = is_good(whole) || good;
        require(outcome_of(pipeline, bytes, bytes.size() / 3 + 1).records == whole.records,
                "it is no matter where a FlowFile is cut");
        require_readable(jsonl, whole);
        is_good(outcome_of({.from = {format}, .to = {csv}, .merge = Merge{}}, bytes));
    }
    return good;
}

/// A schema, and then content.
bool check_schemas(std::string_view bytes) {
    const auto schema = take_text(bytes);
    const std::vector<AttributeView> attributes{{"avro.schema", schema}};
    const auto decoded = outcome_of({.from = {avro}, .to = {jsonl}}, bytes, SIZE_MAX, attributes);
    require_readable(jsonl, decoded);
    bool good = is_good(decoded);
    for (const auto format : {csv, jsonl}) {
        const auto encoded =
            outcome_of({.from = {format}, .to = {avro}, .merge = Merge{}}, bytes, SIZE_MAX, attributes);
        require_readable(avro, encoded);
        good = is_good(encoded) || good;
    }
    return good;
}

/// A field's path, a text with fields in it, and then JSON.
bool check_steps(std::string_view bytes) {
    const auto path = take_text(bytes);
    const auto text = unless_refused([&] { return Text{take_text(bytes)}; });
    if (!text) return false;
    const Keys keys{{"old", "AAECAwQFBgcICQoLDA0ODw=="}};
    const Decrypt decrypt{.fields = {path}, .keys = keys};
    const std::vector<std::vector<Step>> chains{
        {Map{{{.field = path, .from = {*text}}, {.field = "$.n", .from = {*text}, .type = Type::float64}}}},
        {Set{{{path, *text}}}, Remove{{"$.b"}}},
        {Remove{{path}}, Lineage{"route"}},
        {Lookup{.key = *text, .table = {.values = {{"1", "one"}}}, .into = path}},
        {Validate{.conditions = {{*text, {.pattern = path, .min = 1}}}}},
        {Encrypt{{path}, "old", keys}, decrypt},
        {decrypt}};
    bool good = false;
    for (const auto& steps : chains) {
        const auto outcome = unless_refused([&] { return outcome_of({.from = {jsonl}, .steps = steps}, bytes); });
        if (!outcome) continue;
        require_readable(jsonl, *outcome);
        good = is_good(*outcome) || good;
    }
    return good;
}

const std::string map_schema = R"({"type": "record", "name": "R", "fields": [
  {"name": "a", "type": {"type": "map", "values": ["null", "long", "string"]}}]})";

const std::string rich_schema = R"({"type": "record", "name": "R", "namespace": "n", "fields": [
  {"name": "a", "type": {"type": "fixed", "name": "F", "size": 4, "logicalType": "decimal", "precision": 6, "scale": 2}},
  {"name": "b", "type": {"type": "int", "logicalType": "date"}, "default": 0},
  {"name": "c", "type": {"type": "enum", "name": "E", "symbols": ["x", "y"]}, "default": "y"},
  {"name": "d", "type": ["bytes", "float", "double", "boolean"], "default": "\u00ff"},
  {"name": "e", "type": ["null", "n.R", {"type": "array", "items": "E"}], "default": null}]})";

std::vector<std::string> format_samples() {
    const std::string array = R"([{"a": {"x": 1, "y": "\u00e9", "z": null}}, {"a": {}}])";
    const Pipeline to_avro{.from = {json}, .to = {avro}, .merge = Merge{}};
    return {"a;b\r\n1;\"x\n\"\"y\"\r\n", array, "{\"a\": [1.5e3, true]}\n{}\n",
            outcome_of(to_avro, array, SIZE_MAX, {{"avro.schema", map_schema}}).records.at(0)};
}

}  // namespace

std::vector<Parser> step_parsers() {
    return {
        {"formats", check_formats, format_samples()},
        {"schemas",
         check_schemas,
         {map_schema + "\0\2\2x\2\1\0"s, rich_schema + "\0A;B\n-1.50;2026-03-01\n"s,
          rich_schema + '\0' + R"({"a": 1e2, "d": 0.1, "e": {"a": "3", "d": true, "e": ["x"]}})"}},
        {"steps",
         check_steps,
         {"$.x['y z'][0]\0$.a[1].c\0"s + R"({"a": [0, {"c": 1}], "b": null, "x": {"y z": [2]}})",
          "$.a\0${b:-1}\0"s + R"({"a": "s2s1:old:AAECAwQFBgcICQoLol6J+1bA/uGozv3rj92COg/LJ6Wo"})"}},
    };
}

}  // namespace s2s::test
