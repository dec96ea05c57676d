#include "value.hpp"

#include <s2s/core/base64.hpp>
#include <s2s/core/text.hpp>

#include <array>
#include <charconv>
#include <cmath>

namespace s2s::records {
namespace {

constexpr std::string_view digits = "0123456789";

template <class Number>
std::optional<Number> parse(std::string_view text) {
    if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
    Number number{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc{} && end == text.data() + text.size() ? std::optional{number} : std::nullopt;
}

template <class Number>
Node* number_node(Number number, Arena& arena) {
    std::array<char, 32> text{};
    const auto* end = std::to_chars(text.begin(), text.end(), number).ptr;
    return &arena.make(Kind::number, arena.keep({text.cbegin(), end}));
}

template <class Integer>
Node* as_integer(std::string_view text, Arena& arena) {
    // Spreadsheets pad whole numbers, as in 12.00.
    const auto point = text.find('.');
    if (point != std::string_view::npos && text.find_first_not_of('0', point + 1) == std::string_view::npos) {
        text = text.substr(0, point);
    }
    const auto number = parse<Integer>(text);
    return number ? number_node(*number, arena) : nullptr;
}

/// For text that is known to be a number. JSON has no `+5`, `05`, `.5` or `5.`.
std::string_view as_json_spells(std::string_view text, Arena& arena) {
    const auto unsigned_part = text.substr(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
    auto whole = unsigned_part.substr(0, unsigned_part.find_first_not_of(digits));
    auto rest = unsigned_part.substr(whole.size());
    whole.remove_prefix(std::min(whole.find_first_not_of('0'), whole.size()));
    if (rest.starts_with('.') && rest.find_first_of(digits) != 1) rest.remove_prefix(1);
    const auto spelled = std::string{text.starts_with('-') ? "-" : ""}.append(whole.empty() ? "0" : whole).append(rest);
    return spelled == text ? text : arena.keep(spelled);
}

template <class Real>
Node* as_real(std::string_view text, Arena& arena) {
    if (text == "NaN" || text == "Infinity" || text == "-Infinity") return &arena.make(Kind::text, text);
    const auto number = parse<Real>(text);
    if (!number || !std::isfinite(*number)) return nullptr;
    return &arena.make(Kind::number, as_json_spells(text, arena));
}

Node* as_boolean(std::string_view text, Arena& arena) {
    for (const std::string_view word : {"true", "false"}) {
        if (core::equals_ignoring_case(text, word)) return &arena.make(Kind::boolean, word);
    }
    return nullptr;
}

Kind kind_of(Type type) {
    switch (type) {
        case Type::string: return Kind::text;
        case Type::boolean: return Kind::boolean;
        case Type::array: return Kind::array;
        case Type::record: return Kind::object;
        default: return Kind::number;
    }
}

}  // namespace

Node* Node::find(std::string_view wanted) const noexcept {
    Node* found = nullptr;
    for (auto* child = first; child != nullptr; child = child->next) {
        if (child->has_key(wanted)) found = child;
    }
    for (auto* child = first; any_case && found == nullptr && child != nullptr; child = child->next) {
        if (core::equals_ignoring_case(child->key, wanted)) found = child;
    }
    return found;
}

std::size_t Node::size() const noexcept {
    std::size_t count = 0;
    for (const auto* child = first; child != nullptr; child = child->next) ++count;
    return count;
}

Node& Arena::copy(const Node& node) {
    auto& twin = make(node.kind, node.text);
    twin.any_case = node.any_case;
    twin.branch = node.branch;
    twin.key = node.key;
    for (const auto* child = node.first; child != nullptr; child = child->next) twin.append(copy(*child));
    return twin;
}

std::string_view Arena::keep(std::string_view text) {
    if (text.empty()) return "";
    auto* room = static_cast<char*>(memory_.allocate(text.size(), 1));
    return {room, text.copy(room, text.size())};
}

void Arena::clear() noexcept {
    memory_.release();
    values_ = 0;
}

void check_limits(std::size_t values, std::size_t depth) {
    if (depth > max_depth) {
        throw Error{ErrorCode::too_large, "it is nested more than " + std::to_string(max_depth) + " deep."};
    }
    if (values > max_values) {
        throw Error{ErrorCode::too_large,
                    "it has over " + std::to_string(max_values) + " values. Send it as several records."};
    }
}

void throw_bad_record(const std::string& why) {
    throw Error{ErrorCode::bad_record, why};
}

void refuse(const std::string& why) {
    throw Error{ErrorCode::bad_config, why};
}

Error located(const std::string& place, const Error& error) {
    return {error.code(), place + ": " + error.what()};
}

Node* as_type(const Node& node, Type type, bool strict, Arena& arena) {
    const auto wanted = kind_of(type);
    if (node.is_container() || wanted >= Kind::array) return node.kind == wanted ? &arena.copy(node) : nullptr;
    if (node.kind == Kind::null || (strict && node.kind != wanted && node.kind != Kind::cell)) return nullptr;
    if (node.kind == Kind::bytes) {
        return type == Type::string ? &arena.make(Kind::text, arena.keep(core::to_base64(node.text))) : nullptr;
    }
    const auto text = core::trim(node.text);
    switch (type) {
        case Type::boolean: return as_boolean(text, arena);
        case Type::int32: return as_integer<std::int32_t>(text, arena);
        case Type::int64: return as_integer<std::int64_t>(text, arena);
        case Type::float32: return as_real<float>(text, arena);
        case Type::float64: return as_real<double>(text, arena);
        default: return &arena.make(Kind::text, node.text);
    }
}

std::optional<long double> number_in(const Node& node) {
    if (node.kind != Kind::number && node.kind != Kind::cell && node.kind != Kind::text) return std::nullopt;
    const auto number = parse<long double>(core::trim(node.text));
    return number && std::isfinite(*number) ? number : std::nullopt;
}

}  // namespace s2s::records
