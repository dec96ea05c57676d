#include "formats/json.hpp"

#include <s2s/core/base64.hpp>

#include <boost/json/basic_parser_impl.hpp>

#include <algorithm>
#include <array>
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

constexpr auto needs_escape = [] {
    std::array<bool, 256> table{};
    std::fill_n(table.begin(), ' ', true);
    table['"'] = table['\\'] = true;
    return table;
}();

/// Most texts are a few bytes long, so it makes room ahead and spares each the cost of a string's `append`.
class JsonWriter {
public:
    explicit JsonWriter(std::string& out) noexcept : out_{out}, used_{out.size()} {}
    JsonWriter(const JsonWriter&) = delete;
    JsonWriter& operator=(const JsonWriter&) = delete;
    ~JsonWriter() { out_.resize(used_); }

    void write(const Node& node) {
        switch (node.kind) {
            case Kind::null: return put("null");
            case Kind::boolean:
            case Kind::number: return put(node.text);
            case Kind::text:
            case Kind::cell: return put_string(node.text);
            case Kind::bytes: return put_string(core::to_base64(node.text));
            case Kind::array:
            case Kind::object: break;
        }
        const bool is_object = node.kind == Kind::object;
        put(is_object ? '{' : '[');
        for (const auto* child = node.first; child != nullptr; child = child->next) {
            if (child != node.first) put(',');
            if (is_object) {
                put_string(child->key);
                put(':');
            }
            write(*child);
        }
        put(is_object ? '}' : ']');
    }

private:
    char* room(std::size_t size) {
        constexpr std::size_t ahead = 256;
        if (out_.size() - used_ < size) out_.resize(used_ + size + ahead);
        return out_.data() + used_;
    }

    void put(char each) {
        *room(1) = each;
        ++used_;
    }

    void put(std::string_view text) { used_ += text.copy(room(text.size()), text.size()); }

    void put_string(std::string_view text) {
        put('"');
        while (true) {
            char* const to = room(text.size());
            std::size_t plain = 0;
            for (; plain < text.size() && !needs_escape[static_cast<unsigned char>(text[plain])]; ++plain)
                to[plain] = text[plain];
            used_ += plain;
            if (plain == text.size()) return put('"');
            put_escaped(text[plain]);
            text.remove_prefix(plain + 1);
        }
    }

    void put_escaped(char each) {
        constexpr std::string_view hex = "0123456789abcdef";
        put('\\');
        const auto named = std::string_view{"\"\\\n\r\t"}.find(each);
        if (named != std::string_view::npos) return put("\"\\nrt"[named]);
        put("u00");
        put(hex[each / 16]);
        put(hex[each % 16]);
    }

    std::string& out_;
    std::size_t used_;
};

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
    JsonWriter{out}.write(node);
}

std::string_view text_of(const Node& node, Arena& arena) {
    if (node.kind == Kind::bytes) return arena.keep(core::to_base64(node.text));
    if (!node.is_container()) return node.text;
    std::string text;
    write_json(node, text);
    return arena.keep(text);
}

}  // namespace s2s::records
