#include "config/value.hpp"

#include <s2s/core/text.hpp>
#include <s2s/error.hpp>

#include <algorithm>
#include <map>
#include <system_error>

namespace s2s::bridge {
namespace {

using Shape = yaml::Node::Shape;

/// Puts `placeholder` for each quotation in `message` that holds `value`, or a part of it such as one item of a list.
std::string replace_quotations(std::string message, std::string_view value, std::string_view placeholder) {
    const auto shown = core::printable(core::trim(value), value.size());
    if (shown.empty()) return message;
    const auto replacement = "\"" + std::string{placeholder} + "\"";
    // The whole goes first, as a quote inside it would upset the pairing below.
    if (const auto whole = core::in_quotes(value); message.find(whole) != std::string::npos) {
        message.replace(message.find(whole), whole.size(), replacement);
    }
    for (auto open = message.find('"'); open != std::string::npos; open = message.find('"', open)) {
        const auto close = message.find('"', open + 1);
        if (close == std::string::npos) break;
        const auto quoted = message.substr(open + 1, close - open - 1);
        const bool reveals =
            !quoted.empty() && quoted.find(placeholder) == std::string::npos &&
            (quoted.find(shown) != std::string::npos || shown.find(quoted.substr(0, 100)) != std::string::npos);
        if (reveals) message.replace(open, close - open + 1, replacement);
        open = reveals ? open + replacement.size() : close + 1;
    }
    return message;
}

}  // namespace

void refuse(const std::string& message) {
    throw Error{ErrorCode::bad_config, message};
}

Value::Value(const yaml::Node& root, Surroundings& surroundings, Report& report) noexcept
    : node_{&root}, key_position_{root.position}, surroundings_{&surroundings}, report_{&report} {}

Value Value::child(const yaml::Node& node, std::string key, Position key_position) const {
    Value value{node, *surroundings_, *report_};
    value.key_ = std::move(key);
    value.key_position_ = key_position;
    return value;
}

Value Value::named(std::string key) const {
    return child(*node_, std::move(key), key_position_);
}

const std::string& Value::scalar() const {
    if (shape() == Shape::empty)
        refuse("has no value. Give it one, or remove it. Text that starts with # needs quotes.");
    if (shape() == Shape::list) refuse("takes one value, not a list. Text that starts with [ needs quotes.");
    if (shape() == Shape::mapping) refuse("takes one value, not keys. Check the indentation, or add quotes.");
    surroundings_->inputs().note(node_->text);
    return node_->text;
}

bool Value::is_unread() const {
    if (!surroundings_->inputs().no_secrets) return false;
    const auto unread = [this](const yaml::NodePointer& item) { return child(*item, key_, {}).is_unread(); };
    try {
        return std::ranges::any_of(node_->items, unread) ||
               stream::Template::expand(node_->text, resolver()).find(Surroundings::stand_in) != std::string::npos;
    } catch (const Error&) {
        return false;
    }
}

stream::Resolver Value::resolver() const {
    return std::bind_front(&Surroundings::resolve, surroundings_);
}

std::string Value::text() const {
    return stream::Template::expand(scalar(), resolver());
}

std::string Value::filled_text() const {
    auto value = text();
    if (core::trim(value).empty()) refuse(as_written() + " is empty. Give it a value.");
    return value;
}

std::string Value::secret() const {
    const auto& written = scalar();
    const bool one_placeholder = written.starts_with("${") && written.find('}') == written.size() - 1;
    try {
        if (!one_placeholder) stream::Template::expand(written, [](auto&&...) { return std::string{}; });
    } catch (const Error&) {
        refuse("has a ${ that starts neither ${env:NAME} nor ${file:PATH}. Write $${ if it is part of the value.");
    }
    return text();
}

std::string Value::path() const {
    const auto name = text();
    if (name.empty()) return {};
    // What was pasted here may be a private key, which the message below would show.
    if (name.find("-----BEGIN") != std::string::npos || name.find('\n') != std::string::npos) {
        refuse("takes the path of a file, not its content. Write the path alone.");
    }
    const auto file = surroundings_->locate(name);
    surroundings_->inputs().note(file.native());
    if (std::error_code error; !surroundings_->inputs().no_secrets && !exists(status(file, error))) {
        surroundings_->inputs().files.add(file);
        refuse(as_written() + " cannot be opened: " + error.message() + ". A relative path starts at the config file.");
    }
    return file;
}

std::string Value::path_read_once() const {
    auto file = path();
    if (!file.empty()) surroundings_->depend_on(file);
    return file;
}

stream::Template Value::record_text(stream::Template::Fields fields) const {
    return stream::Template{scalar(), resolver(), fields};
}

std::string Value::as_written() const {
    return core::in_quotes(node_->text);
}

std::vector<Value> Value::items() const {
    if (shape() != Shape::list) return {*this};
    if (node_->items.empty()) refuse("is an empty list. Add an item, or remove it.");
    std::vector<Value> values;
    values.reserve(node_->items.size());
    for (const auto& item : node_->items) values.push_back(child(*item, key_, item->position));
    return values;
}

std::vector<Value> Value::entries() const {
    if (shape() == Shape::list) refuse("expected \"key: value\" lines, not a list. Remove the dashes or the [ ].");
    if (shape() == Shape::scalar) refuse("expected \"key: value\" lines, with a space after each colon.");
    std::vector<Value> values;
    for (const auto& [key, position, value] : node_->entries) {
        // In {password:a} and {password: a,b}, YAML makes a key of the password, which must not be shown.
        const bool follows_comma = !values.empty() && values.back().line() == position.line;
        if (value->shape == Shape::empty && (follows_comma || key.find_first_of(":=") != std::string::npos)) {
            report_->fault(position, key_,
                           "this is a key with no value. Put a space after a key's colon, and quotes "
                           "round a value that holds a comma.");
        } else {
            surroundings_->inputs().note(key);
            values.push_back(child(*value, key, position));
        }
    }
    return values;
}

std::vector<Value> Value::keyword_entries() const {
    std::vector<Value> values;
    std::map<std::string, int> key_lines;
    for (const auto& entry : entries()) {
        if (const auto [first, added] = key_lines.emplace(core::to_lower(entry.key()), entry.line()); added) {
            values.push_back(entry.named(first->first));
        } else {
            entry.fault_at_key(yaml::repeated_key(first->second));
        }
    }
    return values;
}

bool Value::attempt(const std::function<void()>& read) const {
    const auto before = report_->fault_count();
    try {
        read();
    } catch (const Error& error) {
        fault(error.what());
    }
    return report_->fault_count() == before;
}

void Value::fault(std::string_view message) const {
    if (is_unread()) return;
    const bool own_place = shape() == Shape::scalar || key_.empty();
    report_->fault(own_place ? node_->position : key_position_, key_, conceal(std::string{message}));
}

void Value::fault_at_key(std::string_view message) const {
    report_->fault(key_position_, key_, message);
}

void Value::warn(std::string_view message) const {
    report_->warn(node_->position, key_, message);
}

std::string Value::conceal(std::string message) const {
    for (const auto& item : node_->items) message = child(*item, key_, {}).conceal(std::move(message));
    for (const auto& entry : node_->entries) message = child(*entry.value, key_, {}).conceal(std::move(message));
    try {
        stream::Template::expand(node_->text, [&](auto source, auto name, const auto& fallback) {
            const auto placeholder = "${" + std::string{source} + ":" + core::printable(name) + "}";
            message = replace_quotations(message, surroundings_->resolve(source, name, fallback), placeholder);
            return std::string{};
        });
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): what cannot be expanded was not quoted
    }
    return message;
}

}  // namespace s2s::bridge
