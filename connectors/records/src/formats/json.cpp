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

/// Most texts are a few bytes long, so it makes room ahead and spares each the cost of a string's `append`. The
/// position is passed along, as a member would be loaded again after every byte written.
class JsonWriter {
public:
    explicit JsonWriter(std::string& out) noexcept : out_{out}, end_{out.data() + out.size()} {}

    void append(const Node& node) {
        const char* const at = write(end_, node);
        out_.resize(at - out_.data());
    }

private:
    char* write(char* at, const Node& node) {
        switch (node.kind) {
            case Kind::null: return put(at, "null");
            case Kind::boolean:
            case Kind::number: return put(at, node.text);
            case Kind::text:
            case Kind::cell: return put_string(at, node.text);
            case Kind::bytes: return put_string(at, core::to_base64(node.text));
            case Kind::array:
            case Kind::object: break;
        }
        const bool is_object = node.kind == Kind::object;
        at = put(at, is_object ? '{' : '[');
        for (const auto* child = node.first; child != nullptr; child = child->next) {
            if (child != node.first) at = put(at, ',');
            if (is_object) at = put(put_string(at, child->key), ':');
            // Most values are text, and are spared a call of their own.
            at = child->kind == Kind::text ? put_string(at, child->text) : write(at, *child);
        }
        return put(at, is_object ? '}' : ']');
    }

    [[gnu::noinline]] char* grow(const char* at, std::size_t size) {
        constexpr std::size_t ahead = 512;
        const auto used = static_cast<std::size_t>(at - out_.data());
        out_.resize(used + size + ahead);
        end_ = out_.data() + out_.size();
        return out_.data() + used;
    }

    char* room(char* at, std::size_t size) { return static_cast<std::size_t>(end_ - at) < size ? grow(at, size) : at; }

    char* put(char* at, char each) {
        at = room(at, 1);
        *at = each;
        return at + 1;
    }

    char* put(char* at, std::string_view text) { return std::ranges::copy(text, room(at, text.size())).out; }

    char* put_string(char* at, std::string_view text) {
        at = room(at, text.size() + 2);
        *at++ = '"';
        for (std::size_t index = 0; index < text.size(); ++index) {
            const char each = text[index];
            if (needs_escape[static_cast<unsigned char>(each)]) [[unlikely]] {
                at = room(put_escaped(at, each), text.size() - index);
            } else {
                *at++ = each;
            }
        }
        *at = '"';
        return at + 1;
    }

    [[gnu::noinline]] char* put_escaped(char* at, char each) {
        constexpr std::string_view hex = "0123456789abcdef";
        at = put(at, '\\');
        const auto named = std::string_view{"\"\\\n\r\t"}.find(each);
        if (named != std::string_view::npos) return put(at, "\"\\nrt"[named]);
        return put(put(put(at, "u00"), hex[each / 16]), hex[each % 16]);
    }

    std::string& out_;
    char* end_;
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
    JsonWriter{out}.append(node);
}

std::string_view text_of(const Node& node, Arena& arena) {
    if (node.kind == Kind::bytes) return arena.keep(core::to_base64(node.text));
    if (!node.is_container()) return node.text;
    std::string text;
    write_json(node, text);
    return arena.keep(text);
}

}  // namespace s2s::records
