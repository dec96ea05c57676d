#include "formats/schemas.hpp"
#include "steps/runner.hpp"
#include "steps/table_file.hpp"

#include <s2s/core/pieces.hpp>

// What can be said of a pipeline with no record at hand.

namespace s2s::records {

bool does_anything(const Pipeline& pipeline) noexcept {
    return pipeline.from.type != FormatType::none || pipeline.to.type != FormatType::none || !pipeline.steps.empty() ||
           pipeline.merge;
}

bool has_fields(FormatType type) noexcept {
    return type > FormatType::lines;
}

stream::StageTraits traits_of(const Pipeline& pipeline) {
    const bool splits = pipeline.from.type != FormatType::none;
    return {.max_whole_size = splits ? core::piece_size : 0,
            .hold_time = pipeline.merge ? pipeline.merge->time : stream::Duration{},
            .splits = splits};
}

std::string_view name_of(const Step& step) {
    return std::array{"filter", "validate", "map", "lookup", "set", "remove", "encrypt", "decrypt", "lineage"}.at(
        step.index());
}

std::string_view name_of(FormatType type) {
    return std::array{"none", "lines", "csv", "json", "jsonl", "avro", "avro-confluent"}.at(std::size_t(type));
}

std::string_view name_of(Type type) {
    return std::array{"string", "boolean", "int", "long", "float", "double", "array", "record"}.at(std::size_t(type));
}

std::string with_article(Type type) {
    return (type == Type::int32 || type == Type::array ? "an " : "a ") + std::string{name_of(type)};
}

std::unique_ptr<Runner> make_runner(const Step& step, const Setting& setting, bool with_fields) {
    auto runner = std::visit([&](const auto& each) { return make_runner(each, setting); }, step);
    if (runner->uses_fields && !with_fields) {
        refuse("it uses fields, and the records have none. Give \"from\" a format such as json or csv.");
    }
    return runner;
}

void check_path(std::string_view path) {
    const Path checked{path};
}

void check_step(const Step& step, bool with_fields) {
    const Setting setting{.memory = core::Budget{0}.open_account(0),
                          .log = [](LogLevel, std::string_view) {},
                          .follow = [](const std::string&) { return std::make_shared<const Table>(); }};
    make_runner(step, setting, with_fields);
    const auto* lookup = std::get_if<Lookup>(&step);
    if (lookup != nullptr && !lookup->table.file.empty()) read_table(lookup->table);
}

void check_format(const Format& format) {
    if (format.type != FormatType::csv && (!format.header || format.separator != '\0')) {
        refuse("header and separator are for csv. Remove them.");
    }
    if (std::string_view{"\"\r\n"}.find(format.separator) != std::string_view::npos) {
        refuse("a quote or a line break cannot be the separator.");
    }
    if (!format.schema.empty() && !has_fields(format.type)) refuse("this format has no fields, so remove its schema.");
    if (!format.subject.empty() && format.type != FormatType::avro_confluent) {
        refuse("subject is for avro-confluent. Remove it.");
    }
    const Schemas read{format, nullptr};
}

void check_conversion(const Pipeline& pipeline) {
    const auto from = pipeline.from.type;
    const auto to = pipeline.to.type == FormatType::none ? from : pipeline.to.type;
    if (has_fields(to) && !has_fields(from)) {
        refuse(std::string{name_of(to)} + " needs fields, and the records have none. Give \"from\" a format that has.");
    }
    if (has_fields(from) && !has_fields(to))
        refuse("lines has no fields. For a record on each line, write jsonl or csv.");
    if (to == FormatType::csv && from != to && !pipeline.to.header && pipeline.to.schema.empty()) {
        refuse("CSV with no header needs a schema, or its columns could change from row to row.");
    }
    if (pipeline.merge && (to == FormatType::none || to == FormatType::avro_confluent)) {
        refuse("merge needs a format that can hold many records: lines, csv, json, jsonl or avro.");
    }
}

}  // namespace s2s::records
