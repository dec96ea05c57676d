#include "formats/schema.hpp"

#include "formats/decimal.hpp"
#include "formats/json.hpp"

#include <s2s/core/text.hpp>
#include <s2s/core/units.hpp>
#include <s2s/records/processor.hpp>

namespace s2s::records {
namespace {

using Shape = Schema::Shape;

constexpr std::size_t largest_number = 1U << 20U;
constexpr std::size_t most_digits = 1000;

[[noreturn]] void throw_malformed(const std::string& why) {
    throw_bad_record("the Avro schema " + why + ".");
}

const Node& member(const Node& node, std::string_view key, std::optional<Kind> kind = {}) {
    const auto* found = node.kind == Kind::object ? node.find(key) : nullptr;
    if (found == nullptr || found->kind != kind.value_or(found->kind)) {
        throw_malformed("lacks a proper " + core::in_quotes(key));
    }
    return *found;
}

std::size_t count_in(const Node& node, std::string_view key, std::size_t most) {
    const auto number = number_in(member(node, key, Kind::number));
    if (!number || *number < 0 || *number > most) throw_malformed("has a " + core::in_quotes(key) + " out of range");
    return static_cast<std::size_t>(*number);
}

std::string full_name(std::string_view name, std::string_view space) {
    const bool is_full = space.empty() || name.find('.') != std::string_view::npos;
    return (is_full ? std::string{} : std::string{space} + '.').append(name);
}

/// Avro says to ignore one that is unknown, or does not suit its type.
void read_logical_type(const Node& node, Schema::Part& part) {
    const auto* logical = node.find("logicalType");
    if (logical == nullptr) return;
    const auto is = [&](Type type) { return part.shape == Shape::primitive && part.primitive == type; };
    if (logical->text == "date" && is(Type::int32)) part.logical = Schema::Logical::date;
    if (logical->text == "timestamp-millis" && is(Type::int64)) part.logical = Schema::Logical::millis;
    if (logical->text == "timestamp-micros" && is(Type::int64)) part.logical = Schema::Logical::micros;
    if (logical->text != "decimal" || (part.shape != Shape::bytes && part.shape != Shape::fixed)) return;
    part.logical = Schema::Logical::decimal;
    part.precision = count_in(node, "precision", most_digits);
    part.scale = node.find("scale") != nullptr ? count_in(node, "scale", part.precision) : 0;
}

/// A default for bytes is text with a character from 0 to 255 for each.
void read_bytes_default(Node& fallback, const Schema::Part& type, Arena& arena) {
    const auto& part = type.shape == Shape::choice && !type.parts.empty() ? *type.parts.front() : type;
    if (fallback.kind != Kind::text || (part.shape != Shape::bytes && part.shape != Shape::fixed)) return;
    std::string bytes;
    for (const char each : fallback.text) {
        const auto unit = static_cast<unsigned char>(each);
        if ((unit & 0xC0U) != 0x80) {
            bytes += static_cast<char>(unit < 0x80 ? unit : unit << 6U);
        } else {
            bytes.back() = static_cast<char>(bytes.back() | (unit & 0x3F));
        }
    }
    const bool is_decimal = part.logical == Schema::Logical::decimal;
    if (is_decimal && bytes.size() > most_digits) throw_malformed("has a default out of range");
    fallback.kind = is_decimal ? Kind::number : Kind::bytes;
    fallback.text = arena.keep(is_decimal ? decimal_text(bytes, part.scale) : bytes);
}

}  // namespace

Schema::Schema(std::string_view json) {
    if (json.starts_with("\uFEFF")) json.remove_prefix(3);
    const Node* tree = nullptr;
    try {
        tree = &JsonParser{}.parse(arena_.keep(json), arena_);
    } catch (const Error& error) {
        throw_bad_record(std::string{"the Avro schema cannot be read: "} + error.what());
    }
    write_json(*tree, text_);
    digest_ = std::hash<std::string>{}(text_);
    root_ = &read(*tree, "");
}

const Schema::Part& Schema::read_named(std::string_view name, const std::string& space) {
    if (name == "null") return parts_.emplace_back();
    if (name == "bytes") return parts_.emplace_back(Part{Shape::bytes});
    for (const auto type : {Type::string, Type::boolean, Type::int32, Type::int64, Type::float32, Type::float64}) {
        if (name == name_of(type)) return parts_.emplace_back(Part{Shape::primitive, type});
    }
    for (const auto& candidate : {full_name(name, space), std::string{name}}) {
        if (named_.contains(candidate)) return *named_.at(candidate);
    }
    throw_malformed("names a type " + core::in_quotes(name) + " that it has not defined");
}

const Schema::Part& Schema::read(const Node& node, const std::string& space) {
    if (node.kind == Kind::text) return read_named(node.text, space);
    if (node.kind == Kind::array) {
        auto& choice = parts_.emplace_back(Part{Shape::choice});
        for (const auto* branch = node.first; branch != nullptr; branch = branch->next) {
            choice.parts.push_back(&read(*branch, space));
            if (choice.parts.back()->shape == Shape::choice) throw_malformed("has a union directly in another");
        }
        return choice;
    }
    const auto& type = member(node, "type");
    if (type.text == "array" || type.text == "map") {
        const auto& items = read(member(node, type.text == "map" ? "values" : "items"), space);
        return parts_.emplace_back(Part{.shape = type.text == "map" ? Shape::map : Shape::array, .parts = {&items}});
    }
    if (type.text != "record" && type.text != "error" && type.text != "enum" && type.text != "fixed") {
        const auto& plain = read(type, space);
        if (plain.shape != Shape::primitive && plain.shape != Shape::bytes) return plain;
        auto& part = parts_.emplace_back(plain);
        read_logical_type(node, part);
        return part;
    }

    const auto* own_space = node.find("namespace");
    const auto name = full_name(member(node, "name", Kind::text).text, own_space != nullptr ? own_space->text : space);
    auto& part = parts_.emplace_back();
    named_[name] = &part;
    if (type.text == "fixed") {
        part = {.shape = Shape::fixed, .size = count_in(node, "size", largest_number)};
        read_logical_type(node, part);
    } else if (type.text == "enum") {
        part.shape = Shape::enumeration;
        for (const auto* symbol = member(node, "symbols", Kind::array).first; symbol != nullptr;
             symbol = symbol->next) {
            part.symbols.emplace_back(symbol->text);
        }
    } else {
        const auto dot = name.rfind('.');
        read_fields(node, dot == std::string::npos ? "" : name.substr(0, dot), part);
    }
    return part;
}

void Schema::read_fields(const Node& node, const std::string& space, Part& record) {
    record.shape = Shape::record;
    for (const auto* field = member(node, "fields", Kind::array).first; field != nullptr; field = field->next) {
        const std::string name{member(*field, "name", Kind::text).text};
        const auto& type = read(member(*field, "type"), space);
        auto* fallback = field->find("default");
        std::string as_json;
        if (fallback != nullptr) {
            read_bytes_default(*fallback, type, arena_);
            write_json(*fallback, as_json);
        }
        record.fields.push_back({name, &type, fallback, as_json.size()});
    }
}

void Growth::throw_too_much() {
    throw Error{ErrorCode::too_large, "its schema's names and defaults would add over " + core::format_size(most) +
                                          " to it. Send it as several records."};
}

}  // namespace s2s::records
