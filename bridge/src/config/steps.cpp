#include "config/steps.hpp"

#include "config/kafka_readers.hpp"
#include "config/readers.hpp"
#include "config/step_readers.hpp"

#include <s2s/core/text.hpp>
#include <s2s/core/units.hpp>
#include <s2s/records/processor.hpp>

#include <set>

namespace s2s::bridge {
namespace {

using records::FormatType;
using records::Otherwise;

constexpr std::uint64_t largest_record = 1U << 30U;

FormatType read_format_type(const Value& value) {
    std::vector<std::string_view> names;
    for (int type = 0; type <= static_cast<int>(FormatType::avro_confluent); ++type) {
        names.push_back(name_of(static_cast<FormatType>(type)));
    }
    return static_cast<FormatType>(std::ranges::find(names, read_choice(value, names)) - names.begin());
}

char read_separator(const Value& value) {
    const auto text = value.text();
    if (core::equals_ignoring_case(text, "tab") || text == "\\t") return '\t';
    if (text.size() != 1) refuse("must be one ASCII character, or tab.");
    return text.front();
}

std::string read_schema_path(const Value& value) {
    auto path = value.path_read_once();
    std::error_code no_folder;
    value.surroundings().inputs().files.add(path);
    std::set<std::filesystem::path> files{std::filesystem::directory_iterator{path, no_folder}, {}};
    for (const auto& file : files) value.surroundings().depend_on(file);
    return path;
}

records::Merge& merge_of(Draft& draft) {
    auto& merge = draft.route.pipeline.merge;
    return merge ? *merge : merge.emplace();
}

Otherwise read_otherwise(const Value& value, Route& route) {
    if (value.shape() != yaml::Node::Shape::mapping) {
        const auto word = read_choice(value, {"drop", "fail", "pass"});
        if (word == "drop") return Otherwise::drop;
        return word == "fail" ? Otherwise::fail : Otherwise::pass;
    }
    const auto entries = value.keyword_entries();
    if (entries.size() != 1 || entries.front().key() != "topic") refuse("is drop, fail, pass or {topic: NAME}.");
    route.else_topics.push_back(read_one_topic(entries.front()));
    return records::to_branch(route.else_topics.size());
}

void set_otherwise(const Value& value, records::Step& step, Route& route) {
    const auto set = [&](auto& each) {
        if constexpr (requires { each.otherwise; }) {
            each.otherwise = read_otherwise(value, route);
        } else {
            refuse("is only for filter, validate and lookup. Remove it.");
        }
    };
    value.attempt([&] { std::visit(set, step); });
}

bool encrypts(const Route& route) {
    return std::ranges::any_of(route.pipeline.steps,
                               [](const auto& step) { return std::holds_alternative<records::Encrypt>(step); });
}

class StepsReader {
public:
    StepsReader(const Draft& draft, Route& route, bool with_fields)
        : draft_{draft}, route_{route}, with_fields_{with_fields} {}

    /// `use` is where a route names the chain that is being read, which is itself known to be sound.
    void read_list(const Value& list, bool is_chain, const Value* use = nullptr) {
        list.attempt([&] {
            for (const auto& item : list.items()) item.attempt([&] { read_item(item, is_chain, use); });
        });
    }

private:
    void read_item(const Value& item, bool is_chain, const Value* use) {
        auto entries = item.keyword_entries();
        std::optional<Value> otherwise;
        if (const auto found = std::ranges::find(entries, "else", &Value::key); found != entries.end()) {
            otherwise = *found;
            entries.erase(found);
        }
        if (entries.size() != 1)
            refuse("each item is one step. Put a dash before each, and indent what belongs to it.");
        const auto& body = entries.front();
        if (std::ranges::count(step_names(), body.key()) == 0) {
            return body.fault_at_key("unknown step. " + suggest(body.key(), step_names(), "The steps are"));
        }
        if (body.key() == "use") {
            if (otherwise) otherwise->fault_at_key("belongs to a step in the chain. Move it there.");
            body.attempt([&] { read_chain(body, is_chain); });
            return;
        }
        std::optional<records::Step> step;
        if (!body.attempt([&] { step = read_step(body, draft_.keys); }) || !step) return;
        const auto branches = route_.else_topics.size();
        if (otherwise) set_otherwise(*otherwise, *step, route_);
        if (route_.else_topics.size() > branches && encrypts(route_)) {
            (use != nullptr ? *use : *otherwise)
                .fault(
                    "an else topic gets the record as it was read, and so in clear. Move this step before encrypt, if "
                    "that is meant.");
        }
        (use != nullptr ? *use : body).attempt([&] { records::check_step(*step, with_fields_); });
        route_.pipeline.steps.push_back(std::move(*step));
    }

    void read_chain(const Value& use, bool is_chain) {
        if (is_chain) refuse("a chain cannot use another. Use both in the route.");
        const auto name = use.filled_text();
        auto& digest = use.surroundings().inputs().digest;
        const auto before = digest;
        const auto chains = draft_.chains != nullptr ? draft_.chains->entries() : std::vector<Value>{};
        digest = before;
        std::vector<std::string_view> names;
        for (const auto& chain : chains) {
            if (chain.key() == name) return read_list(chain, true, &use);
            names.push_back(chain.key());
        }
        refuse("there is no chain " + use.as_written() + ". " +
               (names.empty() ? "Add it under \"chains\" in the main file." : suggest(name, names, "There are")));
    }

    const Draft& draft_;
    Route& route_;
    bool with_fields_;
};

void check_sink_fields(const Section& section, Draft& draft) {
    auto& route = draft.route;
    for (const auto* key : {"to.topic", "to.key", "to.partition", "to.timestamp"}) {
        const auto* value = section.find(key);
        if (value == nullptr) continue;
        value->attempt([&] {
            using Fields = stream::Template::Fields;
            const auto text =
                value->record_text(has_fields(route.pipeline.from.type) ? Fields::allowed : Fields::refused);
            for (const auto& reference : text.references()) {
                if (!reference.field.empty()) records::check_path(route.sink_fields.emplace_back(reference.field));
            }
        });
    }
}

void check_formats(const Value& place, const Section& section, const Draft& draft) {
    const auto& route = draft.route;
    const auto& pipeline = route.pipeline;
    const auto at = [&](std::string_view key) -> const Value& {
        return section.find(key) != nullptr ? *section.find(key) : place;
    };
    for (const auto& [key, format] :
         {std::pair{"from.format.type", &pipeline.from}, {"to.format.type", &pipeline.to}}) {
        at(key).attempt([&, &checked = *format] {
            if (checked.type == FormatType::none && checked != records::Format{})
                refuse("a format needs its \"type\".");
            records::check_format(checked);
            const bool has_registry =
                route.kafka < draft.config.kafka.size() && draft.config.kafka[route.kafka].registry;
            if (checked.type == FormatType::avro_confluent && !has_registry) {
                refuse("avro-confluent needs a registry. Add registry: {url: ...} to the Kafka cluster.");
            }
        });
    }
    at("to.format.type").attempt([&] { records::check_conversion(pipeline); });
    if (pipeline.merge && pipeline.merge->size > draft.config.memory / 4) {
        at("to.merge.size").fault("a merge may take a quarter of \"memory\". Lower its size, or raise that.");
    }

    const bool has_letters = !route.dead_letter.topic.empty() || !route.dead_letter.folder.empty();
    if (has_letters && !section.has("dead_letter") && encrypts(route)) {
        place.fault("dead letters are in clear, so a route that encrypts must name its own dead_letter, or none.");
    }
}

}  // namespace

void add_record_options(std::vector<Option>& table) {
    const auto add = [&](std::string_view name, Kind kind, std::string_view help, std::string preset,
                         std::function<void(Draft&, const Value&)> apply, Direction direction = Direction::either) {
        table.push_back({Scope::route, name, kind, help, std::move(preset), std::move(apply), direction});
    };
    const auto add_format = [&](const std::array<std::string_view, 4>& names, records::Format records::Pipeline::* end,
                                std::string_view help) {
        const auto format = [end](Draft& draft) -> auto& { return draft.route.pipeline.*end; };
        add(names[0], Kind::text, help, "",
            [=](Draft& draft, auto& value) { format(draft).type = read_format_type(value); });
        add(names[1], Kind::flag, "Whether CSV has a row of names", "true",
            [=](Draft& draft, auto& value) { format(draft).header = core::parse_flag(value.text()); });
        add(names[2], Kind::text, "CSV's separator, or tab", "",
            [=](Draft& draft, auto& value) { format(draft).separator = read_separator(value); });
        add(names[3], Kind::path, "An Avro schema, or a folder in which schema.name picks one", "",
            [=](Draft& draft, auto& value) { format(draft).schema = read_schema_path(value); });
    };
    add_format({"from.format.type", "from.format.header", "from.format.separator", "from.format.schema"},
               &records::Pipeline::from, "Splits into records: lines, csv, json, jsonl, avro or avro-confluent");
    add("from.format.max_record_size", Kind::size, "Largest record, and largest block of an Avro file",
        core::format_size(records::Format{}.max_record_size), [](Draft& draft, const Value& value) {
            draft.route.pipeline.from.max_record_size = std::min(read_size(value, 1), largest_record);
        });
    add_format({"to.format.type", "to.format.header", "to.format.separator", "to.format.schema"},
               &records::Pipeline::to, "The format to write, if not that of from");
    add("to.format.subject", Kind::text, "The registry's subject, if not TOPIC-value", "",
        [](Draft& draft, const Value& value) { draft.route.pipeline.to.subject = value.filled_text(); });
    add("steps", Kind::section, "What is done to each record, in order", "", {});
    add("lineage", Kind::flag, "Add this hop to the attribute s2s.lineage", "false",
        [](Draft& draft, const Value& value) { draft.route.lineage = core::parse_flag(value.text()); });

    const records::Merge preset;
    constexpr auto to_port = Direction::topic_to_port;
    add(
        "to.merge.count", Kind::count, "Records at which a merged FlowFile ends", std::to_string(preset.count),
        [](Draft& draft, const Value& value) { merge_of(draft).count = read_count(value); }, to_port);
    add(
        "to.merge.size", Kind::size, "Size at which it ends", core::format_size(preset.size),
        [](Draft& draft, const Value& value) { merge_of(draft).size = read_size(value, 1); }, to_port);
    add(
        "to.merge.time", Kind::duration, "Age at which it ends", core::format_duration(preset.time),
        [](Draft& draft, const Value& value) { merge_of(draft).time = read_duration(value); }, to_port);
}

void read_shared_steps(const Section& top, Draft& draft) {
    if (const auto* keys = top.find("keys")) {
        const auto check_keys = [&] {
            for (const auto& key : keys->entries()) {
                key.attempt([&] { records::check_step(records::Decrypt{{"$.a"}, {{key.key(), key.secret()}}}, true); });
            }
        };
        if (keys->attempt(check_keys)) draft.keys = keys;
    }
    const auto* chains = top.find("chains");
    if (chains == nullptr) return;
    const auto check_chains = [&] {
        for (const auto& chain : chains->entries()) {
            Route unused;
            StepsReader{draft, unused, true}.read_list(chain, true);
        }
    };
    chains->attempt(check_chains);
    if (chains->shape() == yaml::Node::Shape::mapping) draft.chains = chains;
}

void read_pipeline(const Value& route, const Section& section, Draft& draft) {
    auto& pipeline = draft.route.pipeline;
    if (const auto* steps = section.find("steps")) {
        auto& digest = steps->surroundings().inputs().digest;
        digest = 0;
        // A format that was mistyped is fault enough.
        const bool has_no_fields = !has_fields(pipeline.from.type) &&
                                   (pipeline.from.type == FormatType::lines || section.lacks("from.format"));
        StepsReader{draft, draft.route, !has_no_fields}.read_list(*steps, false);
        draft.digest += digest;
    }
    if (draft.route.lineage) pipeline.steps.emplace_back(records::Lineage{draft.route.name});
    if (!section.has("from.topic")) check_sink_fields(section, draft);
    check_formats(route, section, draft);
    draft.sink.after_steps = records::does_anything(pipeline);
    draft.sink.else_topics = draft.route.else_topics;
}

}  // namespace s2s::bridge
