#include "formats/json.hpp"

#include <s2s/core/base64.hpp>

#include <boost/json/basic_parser_impl.hpp>

#include <functional>

namespace s2s::records {
namespace {

namespace json = boost::json;

/// Boost's own tree would turn 1.10 into 1.1E0.
struct Builder {
    static constexpr std::size_t max_object_size = SIZE_MAX;
    static constexpr std::size_t max_array_size = SIZE_MAX;
    static constexpr std::size_t max_key_size = SIZE_MAX;
    static constexpr std::size_t max_string_size = SIZE_MAX;

    bool on_document_begin(json::error_code&) { return true; }
    bool on_document_end(json::error_code&) { return true; }
    bool on_object_begin(json::error_code&) { return begin(Kind::object); }
    bool on_array_begin(json::error_code&) { return begin(Kind::array); }
    bool on_object_end(std::size_t, json::error_code&) { return end(); }
    bool on_array_end(std::size_t, json::error_code&) { return end(); }
    bool on_key_part(json::string_view part, std::size_t, json::error_code&) { return gather(part); }
    bool on_string_part(json::string_view part, std::size_t, json::error_code&) { return gather(part); }
    bool on_number_part(json::string_view part, json::error_code&) { return gather(part); }
    bool on_key(json::string_view part, std::size_t, json::error_code&) {
        key = whole(part);
        return true;
    }
    bool on_string(json::string_view part, std::size_t, json::error_code&) { return add(Kind::text, whole(part)); }
    bool on_int64(std::int64_t, json::string_view part, json::error_code&) { return add(Kind::number, whole(part)); }
    bool on_uint64(std::uint64_t, json::string_view part, json::error_code&) { return add(Kind::number, whole(part)); }
    bool on_double(double, json::string_view part, json::error_code&) { return add(Kind::number, whole(part)); }
    bool on_bool(bool value, json::error_code&) { return add(Kind::boolean, value ? "true" : "false"); }
    bool on_null(json::error_code&) { return add(Kind::null, {}); }
    bool on_comment_part(json::string_view, json::error_code&) { return true; }
    bool on_comment(json::string_view, json::error_code&) { return true; }

    bool gather(std::string_view part) {
        parts += part;
        return true;
    }

    std::string_view whole(std::string_view last) {
        const std::less_equal<> before;
        if (parts.empty() && before(source.begin(), last.begin()) && before(last.end(), source.end())) return last;
        const auto kept = arena->keep(parts += last);
        parts.clear();
        return kept;
    }

    bool add(Kind kind, std::string_view text) {
        auto& node = arena->make(kind, text);
        if (open.back()->kind == Kind::object) node.key = key;
        open.back()->append(node);
        if (arena->values() > max_values) check_limits(arena->values(), 0);
        return true;
    }

    bool begin(Kind kind) {
        add(kind, {});
        check_limits(0, open.size());
        open.push_back(open.back()->last);
        return true;
    }

    bool end() {
        open.pop_back();
        return true;
    }

    Arena* arena = nullptr;
    std::string_view source;
    std::vector<Node*> open;
    std::string_view key;
    std::string parts;
};

json::parse_options deep_enough() {
    json::parse_options options;
    options.max_depth = 2 * max_depth;
    return options;
}

void write_string(std::string_view text, std::string& out) {
    constexpr std::string_view hex = "0123456789abcdef";
    out += '"';
    const char* plain = text.begin();
    for (const char& each : text) {
        const auto byte = static_cast<unsigned char>(each);
        if (byte >= ' ' && each != '"' && each != '\\') continue;
        out.append(plain, &each) += '\\';
        plain = &each + 1;
        if (const auto named = std::string_view{"\"\\\n\r\t"}.find(each); named != std::string_view::npos) {
            out += "\"\\nrt"[named];
        } else {
            out += {'u', '0', '0', hex[byte >> 4U], hex[byte & 15U]};
        }
    }
    out.append(plain, text.end() - plain) += '"';
}

}  // namespace

struct JsonParser::State {
    json::basic_parser<Builder> parser{deep_enough()};
};

JsonParser::JsonParser() : state_{std::make_unique<State>()} {}
JsonParser::~JsonParser() = default;

Node& JsonParser::parse(std::string_view text, Arena& arena) {
    auto& parser = state_->parser;
    auto& builder = parser.handler();
    auto& holder = arena.make(Kind::array);
    parser.reset();
    builder.arena = &arena;
    builder.source = text;
    builder.open.assign(1, &holder);
    builder.parts.clear();
    json::error_code error;
    const auto read = parser.write_some(false, text.data(), text.size(), error);
    if (error || read < text.size()) {
        throw_bad_record("it is not JSON, from its byte " + std::to_string(read + 1) +
                         " on. JSON is UTF-8, with no comments and no comma before } or ].");
    }
    return *holder.first;
}

void write_json(const Node& node, std::string& out) {
    switch (node.kind) {
        case Kind::null: out += "null"; return;
        case Kind::boolean:
        case Kind::number: out += node.text; return;
        case Kind::text:
        case Kind::cell: return write_string(node.text, out);
        case Kind::bytes: return write_string(core::to_base64(node.text), out);
        case Kind::array:
        case Kind::object: break;
    }
    const bool is_object = node.kind == Kind::object;
    out += is_object ? '{' : '[';
    for (const auto* child = node.first; child != nullptr; child = child->next) {
        if (child != node.first) out += ',';
        if (is_object) {
            write_string(child->key, out);
            out += ':';
        }
        write_json(*child, out);
    }
    out += is_object ? '}' : ']';
}

std::string_view text_of(const Node& node, Arena& arena) {
    if (node.kind == Kind::bytes) return arena.keep(core::to_base64(node.text));
    if (!node.is_container()) return node.text;
    std::string text;
    write_json(node, text);
    return arena.keep(text);
}

}  // namespace s2s::records
