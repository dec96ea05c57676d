#include <s2s/stream/template.hpp>

#include <s2s/core/text.hpp>
#include <s2s/error.hpp>
#include <s2s/stream/step_marks.hpp>

namespace s2s::stream {
namespace {

constexpr auto npos = std::string_view::npos;

[[noreturn]] void refuse(const std::string& message) {
    throw Error{ErrorCode::bad_config, message};
}

bool is_path(std::string_view text) {
    return text.starts_with("$.") || text.starts_with("$[");
}

/// An attribute's name as it must be written between `${` and `}`.
std::string spelled(std::string_view attribute) {
    const auto name = core::printable(attribute);
    return attribute.find_first_of(":{}()$") == npos ? name : "'" + name + "'";
}

/// One `${...}`, taken apart.
struct Placeholder {
    std::string_view source;  ///< "env" or "file". It is empty for an attribute.
    std::string_view name;
    std::optional<std::string> fallback;
    std::size_t size = 0;
    bool is_field = false;
};

/// Where the name ends and what follows it begins, in the text between the braces.
std::string_view take_name(std::string_view& inside, Placeholder& placeholder) {
    for (const std::string_view source : {"env", "file"}) {
        if (!inside.starts_with(source)) continue;
        const auto rest = inside.substr(source.size());
        if (!rest.starts_with(':') || rest.starts_with(":-") || rest.ends_with(')')) continue;
        placeholder.source = source;
        inside = rest.substr(1);
        break;
    }
    const auto name = inside.substr(0, inside.find(placeholder.source.empty() && !is_path(inside) ? ":" : ":-"));
    inside.remove_prefix(name.size());
    return core::trim(name);
}

/// `text` starts with `${`.
Placeholder read_placeholder(std::string_view text) {
    const bool quoted = text.substr(2).starts_with('\'');
    const auto name_end = quoted ? text.find('\'', 3) : 2;
    const auto close = text.find('}', name_end);
    if (close == npos) refuse(quoted ? "${' has no closing '}. Add it." : "${ has no closing }. Add it, or write $${.");

    Placeholder placeholder;
    placeholder.size = close + 1;
    const auto whole = core::printable(text.substr(0, placeholder.size));
    auto inside = text.substr(quoted ? name_end + 1 : 2);
    inside = inside.substr(0, inside.find('}'));
    if (inside.find("${") != npos)
        refuse(whole + " has one ${...} inside another. Names and fallbacks are plain text.");
    placeholder.is_field = !quoted && is_path(inside);

    placeholder.name = quoted ? text.substr(3, name_end - 3) : take_name(inside, placeholder);
    const bool bare_call = !quoted && placeholder.source.empty() && placeholder.name.ends_with("()");
    if (bare_call || (!inside.starts_with(":-") && inside.find('(') != npos)) {
        refuse(whole +
               " is NiFi's expression language, which is not evaluated here. Compute the value in NiFi, and "
               "name that attribute alone.");
    }
    if (placeholder.name.empty()) refuse(whole + " names nothing. Write ${name} for an attribute.");
    if (inside.starts_with(":-")) {
        placeholder.fallback = inside.substr(2);
    } else if (!inside.empty()) {
        refuse(whole +
               " is not understood. Quote a name that has a colon, as in ${'dc:title'}, and write a fallback "
               "as ${name:-VALUE}.");
    }
    return placeholder;
}

}  // namespace

Template::Template(std::string_view text, const Resolver& resolve, Fields fields) {
    if (is_path(text)) {
        add_field(text, std::nullopt, fields);
        return;
    }
    if (text.starts_with("$$.") || text.starts_with("$$[")) text.remove_prefix(1);
    parse(text, resolve, fields);
}

void Template::add_field(std::string_view path, std::optional<std::string> fallback, Fields fields) {
    if (fields == Fields::refused) {
        refuse(core::printable(path) + " is a field path, and no fields are at hand here. They take a format under " +
               "the route's \"from\". For an attribute, write ${name}.");
    }
    references_.push_back({std::string{step_prefix}.append(path), std::string{path}, std::move(fallback), {}});
}

std::string Template::expand(std::string_view text, const Resolver& resolve) {
    Template parsed;
    parsed.parse(text, resolve, Fields::refused);
    if (parsed.references_.empty()) return parsed.text_before_;
    const auto name = spelled(parsed.references_.front().attribute);
    refuse("${" + name + "} is an attribute, and no record is at hand here. Write ${env:" + name + "}.");
}

void Template::parse(std::string_view text, const Resolver& resolve, Fields fields) {
    for (auto start = text.find("${"); start != npos; start = text.find("${")) {
        const bool escaped = start > 0 && text[start - 1] == '$';
        trailing_text() += text.substr(0, start);
        text.remove_prefix(start);
        if (escaped) {
            trailing_text() += '{';
            text.remove_prefix(2);
            continue;
        }
        auto placeholder = read_placeholder(text);
        text.remove_prefix(placeholder.size);
        if (placeholder.is_field) {
            add_field(placeholder.name, std::move(placeholder.fallback), fields);
        } else if (placeholder.source.empty()) {
            references_.push_back({std::string{placeholder.name}, {}, std::move(placeholder.fallback), {}});
        } else if (resolve) {
            trailing_text() += resolve(placeholder.source, placeholder.name, placeholder.fallback);
        } else {
            refuse("${env:} and ${file:} are read only in a config file. Put the value itself here.");
        }
    }
    trailing_text() += text;
}

std::string& Template::trailing_text() noexcept {
    return references_.empty() ? text_before_ : references_.back().text_after;
}

std::optional<std::string_view> Template::fixed() const noexcept {
    if (!references_.empty()) return std::nullopt;
    return text_before_;
}

std::string Template::shown() const {
    auto text = text_before_;
    for (const auto& [attribute, field, fallback, text_after] : references_) {
        text.append("${").append(field.empty() ? spelled(attribute) : field).append("}").append(text_after);
    }
    return text;
}

std::string_view Template::render(const AttributesView& attributes, std::string& scratch) const {
    if (references_.empty()) return text_before_;
    if (references_.size() == 1 && text_before_.empty() && references_.front().text_after.empty()) {
        return references_.front().value_or_fallback(attributes.get(references_.front().attribute));
    }
    scratch = text_before_;
    for (const auto& reference : references_) {
        scratch.append(reference.value_or_fallback(attributes.get(reference.attribute))).append(reference.text_after);
    }
    return scratch;
}

std::string_view Template::Reference::value_or_fallback(std::optional<std::string_view> value) const {
    if (fallback && (!value || value->empty())) return *fallback;
    if (value) return *value;
    if (!field.empty()) {
        throw Error{ErrorCode::missing_value, core::printable(field) + " is missing. For a fallback, write ${" +
                                                  core::printable(field) + ":-VALUE}."};
    }
    throw Error{ErrorCode::missing_value, "attribute " + core::in_quotes(attribute) +
                                              " is missing. Set it in NiFi, or write ${" + spelled(attribute) +
                                              ":-VALUE}."};
}

}  // namespace s2s::stream
