#include "formats/avro.hpp"

#include "formats/decimal.hpp"

#include <s2s/core/text.hpp>
#include <s2s/stream/unit_id.hpp>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

namespace s2s::records {
namespace {

using Part = Schema::Part;
using Shape = Schema::Shape;

static_assert(std::endian::native == std::endian::little, "Avro's floats are copied as they lie");

constexpr std::size_t longest_decimal = 512;

[[noreturn]] void throw_mismatch() {
    throw_bad_record("it is not Avro of this schema. Check that it was written with the same one.");
}

class Decoder {
public:
    Decoder(std::string_view& bytes, Arena& arena) : bytes_{bytes}, arena_{arena} {}

    Node& read(const Part& part, std::size_t depth) {
        check_limits(arena_.values(), depth);
        switch (part.shape) {
            case Shape::null: return arena_.make(Kind::null);
            case Shape::primitive: return read_primitive(part.primitive);
            case Shape::bytes: return bytes_node(take(number()), part);
            case Shape::fixed: return bytes_node(take(part.size), part);
            case Shape::enumeration: return arena_.make(Kind::text, added(choose(part.symbols)));
            case Shape::choice: return read_branch(part, depth);
            case Shape::array: return read_items(Kind::array, *part.parts.front(), depth + 1);
            case Shape::map: return read_items(Kind::object, *part.parts.front(), depth + 1);
            case Shape::record: break;
        }
        auto& record = arena_.make(Kind::object);
        for (const auto& field : part.fields) {
            record.append(read(*field.type, depth + 1));
            record.last->key = added(field.name);
        }
        return record;
    }

private:
    std::string_view added(std::string_view text) {
        growth_.add(text.size());
        return text;
    }

    std::int64_t number() {
        const auto taken = take_long(bytes_);
        if (!taken) throw_mismatch();
        return *taken;
    }

    std::string_view take(std::uint64_t size) {
        if (size > bytes_.size()) throw_mismatch();
        const auto run = bytes_.substr(0, size);
        bytes_.remove_prefix(size);
        return run;
    }

    std::string_view text() {
        const auto run = take(number());
        if (!core::is_utf8(run)) throw_mismatch();
        return run;
    }

    template <class T>
    const T& choose(const std::vector<T>& choices) {
        const auto index = static_cast<std::uint64_t>(number());
        if (index >= choices.size()) throw_mismatch();
        return choices[index];
    }

    template <class Number>
    Node& number_node(Number value) {
        std::array<char, 32> digits{};
        const auto* end = std::to_chars(digits.begin(), digits.end(), value).ptr;
        return arena_.make(Kind::number, arena_.keep({digits.cbegin(), end}));
    }

    template <class Real>
    Node& read_real() {
        std::array<char, sizeof(Real)> bits{};
        take(bits.size()).copy(bits.data(), bits.size());
        const auto value = std::bit_cast<Real>(bits);
        if (std::isnan(value)) return arena_.make(Kind::text, "NaN");
        if (std::isinf(value)) return arena_.make(Kind::text, value < 0 ? "-Infinity" : "Infinity");
        return number_node(value);
    }

    Node& read_primitive(Type type) {
        switch (type) {
            case Type::string: return arena_.make(Kind::text, text());
            case Type::boolean: return arena_.make(Kind::boolean, take(1).front() != 0 ? "true" : "false");
            case Type::float32: return read_real<float>();
            case Type::float64: return read_real<double>();
            default: return number_node(number());
        }
    }

    Node& bytes_node(std::string_view run, const Part& part) {
        if (part.logical != Schema::Logical::decimal) return arena_.make(Kind::bytes, run);
        if (run.size() > longest_decimal) throw_mismatch();
        return arena_.make(Kind::number, added(arena_.keep(decimal_text(run, part.scale))));
    }

    Node& read_branch(const Part& choice, std::size_t depth) {
        const auto& branch = choose(choice.parts);
        auto& node = read(*branch, depth);
        node.branch = static_cast<std::uint32_t>(&branch - choice.parts.data());
        return node;
    }

    Node& read_items(Kind kind, const Part& type, std::size_t depth) {
        auto& items = arena_.make(kind);
        while (const auto count = number()) {
            // A negative count is followed by the block's size.
            if (count < 0) number();
            for (auto left = count; left != 0; left += count < 0 ? 1 : -1) {
                const auto key = kind == Kind::object ? text() : std::string_view{};
                items.append(read(type, depth));
                items.last->key = key;
            }
        }
        return items;
    }

    std::string_view& bytes_;
    Arena& arena_;
    Growth growth_;
};

void append_counted(std::string_view bytes, std::string& out) {
    append_long(std::ssize(bytes), out);
    out += bytes;
}

template <class Number>
Number number_of(const Node& node) {
    Number number{};
    std::from_chars(node.text.begin(), node.text.end(), number);
    return number;
}

template <class Real>
void append_real(const Node& node, std::string& out) {
    const auto bits = std::bit_cast<std::array<char, sizeof(Real)>>(number_of<Real>(node));
    out.append(bits.data(), bits.size());
}

void write_primitive(const Node& node, Type type, std::string& out) {
    switch (type) {
        case Type::string: return append_counted(node.text, out);
        case Type::boolean: out += node.text == "true" ? '\1' : '\0'; return;
        case Type::float32: return append_real<float>(node, out);
        case Type::float64: return append_real<double>(node, out);
        default: return append_long(number_of<std::int64_t>(node), out);
    }
}

void write_bytes(const Node& node, const Part& part, std::string& out) {
    const auto decimal = part.logical == Schema::Logical::decimal ? decimal_bytes(node.text) : "";
    const auto bytes = decimal.empty() ? node.text : decimal;
    if (part.shape == Shape::bytes) return append_counted(bytes, out);
    out.append(part.size - bytes.size(), node.text.starts_with('-') ? '\xFF' : '\0').append(bytes);
}

void write(const Node& node, const Part& part, std::string& out) {
    switch (part.shape) {
        case Shape::null: return;
        case Shape::primitive: return write_primitive(node, part.primitive, out);
        case Shape::bytes:
        case Shape::fixed: return write_bytes(node, part, out);
        case Shape::enumeration:
            return append_long(std::ranges::find(part.symbols, node.text) - part.symbols.begin(), out);
        case Shape::choice: append_long(node.branch, out); return write(node, *part.parts[node.branch], out);
        case Shape::record: {
            const auto* child = node.first;
            for (const auto& field : part.fields) write(*std::exchange(child, child->next), *field.type, out);
            return;
        }
        case Shape::array:
        case Shape::map: break;
    }
    if (node.first != nullptr) append_long(static_cast<std::int64_t>(node.size()), out);
    for (const auto* child = node.first; child != nullptr; child = child->next) {
        if (part.shape == Shape::map) append_counted(child->key, out);
        write(*child, *part.parts.front(), out);
    }
    out += '\0';
}

}  // namespace

void append_long(std::int64_t number, std::string& out) {
    auto zigzag = static_cast<std::uint64_t>(number) << 1U ^ (number < 0 ? UINT64_MAX : 0);
    for (; zigzag >= 0x80; zigzag >>= 7U) out += static_cast<char>(zigzag | 0x80U);
    out += static_cast<char>(zigzag);
}

std::optional<std::int64_t> take_long(std::string_view& bytes) {
    constexpr std::size_t longest = 10;
    std::uint64_t zigzag = 0;
    for (std::size_t at = 0; at < bytes.size(); ++at) {
        if (at == longest) throw_mismatch();
        const std::uint64_t byte = static_cast<unsigned char>(bytes[at]);
        zigzag |= (byte & 0x7FU) << (7 * at);
        if (byte >= 0x80) continue;
        bytes.remove_prefix(at + 1);
        return static_cast<std::int64_t>(zigzag >> 1U ^ ((zigzag & 1U) != 0 ? UINT64_MAX : 0));
    }
    return std::nullopt;
}

Node& take_avro(std::string_view& bytes, const Schema& schema, Arena& arena) {
    return Decoder{bytes, arena}.read(schema.root(), 0);
}

void write_avro(const Node& node, const Schema& schema, std::string& out) {
    write(node, schema.root(), out);
}

std::string avro_file_head(const Schema& schema) {
    std::string head{avro_magic};
    append_long(2, head);
    for (const auto text : std::array<std::string_view, 4>{"avro.schema", schema.text(), "avro.codec", "null"}) {
        append_counted(text, head);
    }
    const auto sync = stream::part_id({}, 0, schema.text());
    static_assert(sizeof sync == avro_sync_size);
    return (head += '\0').append(sync.begin(), sync.end());
}

void append_avro_block(std::string_view records, std::size_t count, std::string& file) {
    const auto sync = file.substr(file.size() - avro_sync_size);
    append_long(static_cast<std::int64_t>(count), file);
    append_counted(records, file);
    file += sync;
}

}  // namespace s2s::records
