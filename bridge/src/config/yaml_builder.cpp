#include "config/yaml_builder.hpp"

#include <s2s/core/text.hpp>

#include <utility>

namespace s2s::bridge::yaml {
namespace {

constexpr std::size_t max_depth = 32;
constexpr std::size_t max_weight = 4U << 20U;
constexpr std::size_t node_weight = 32;

// What yaml-cpp gives to values that have no tag of their own.
constexpr std::string_view plain_tag = "?";
constexpr std::string_view quoted_tag = "!";

}  // namespace

Position position_of(const YAML::Mark& mark) noexcept {
    return {mark.line + 1, mark.column + 1};
}

std::optional<std::string_view> find_look_alike(std::string_view unquoted) noexcept {
    if (unquoted.find("\u00A0") != std::string_view::npos) {
        return "there is a no-break space here or just above, as in text from a web page. Type the spaces again.";
    }
    if (unquoted.starts_with("\u201C") || unquoted.starts_with("\u2018") || unquoted.starts_with("\u201E")) {
        return "this starts with a curly quote, which YAML takes for text. Type straight quotes.";
    }
    return std::nullopt;
}

NodePointer Builder::root() const {
    return root_ ? root_ : std::make_shared<Node>();
}

void Builder::OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) {
    open(Node::Shape::empty, mark, "", anchor);
    close();
}

void Builder::OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) {
        throw Unreadable{position_of(mark), "this alias is inside its own anchor. Write the value out."};
    }
    weigh(found->second.weight, position_of(mark));
    attach(found->second.node);
}

void Builder::OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       const std::string& value) {
    open(Node::Shape::scalar, mark, tag, anchor);
    weigh(value.size(), position_of(mark));
    if (!core::is_utf8(value) || value.find('\0') != std::string::npos) {
        report_.fault(position_of(mark), "", "this is not UTF-8 text. Save the file as UTF-8.");
        report_.close_line(position_of(mark).line);
    } else if (const auto fault = tag == plain_tag ? find_look_alike(value) : std::nullopt) {
        report_.fault(position_of(mark), "", *fault);
        report_.close_line(position_of(mark).line);
    }
    open_.back().node.text = value;
    close();
}

void Builder::OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                              YAML::EmitterStyle::value) {
    open(Node::Shape::list, mark, tag, anchor);
}

void Builder::OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                         YAML::EmitterStyle::value) {
    open(Node::Shape::mapping, mark, tag, anchor);
}

void Builder::open(Node::Shape shape, const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor) {
    const auto position = position_of(mark);
    if (open_.size() == max_depth) {
        throw Unreadable{position, "this is nested deeper than any setting. Look for a bracket that is not closed."};
    }
    if (!tag.empty() && tag != plain_tag && tag != quoted_tag && tag != "tag:yaml.org,2002:str") {
        report_.fault(position, "", "YAML tags are not read. Put quotes round a value that starts with !.");
        report_.close_line(position.line);
    }
    open_.push_back({.node = {.shape = shape, .position = position}, .anchor = anchor, .weight_before = weight_});
    weigh(node_weight, position);
}

void Builder::close() {
    auto closed = std::move(open_.back());
    open_.pop_back();
    auto node = std::make_shared<const Node>(std::move(closed.node));
    if (closed.anchor != YAML::NullAnchor) anchors_[closed.anchor] = {node, weight_ - closed.weight_before};
    attach(std::move(node));
}

void Builder::weigh(std::size_t weight, Position position) {
    weight_ += weight;
    if (weight_ > max_weight) {
        throw Unreadable{position,
                         "the file holds too many values, counting each use of an alias. Put what routes "
                         "share under defaults, or divide them among several bridges."};
    }
}

void Builder::OnDocumentStart(const YAML::Mark& mark) {
    // At such a comma, yaml-cpp reads empty documents for ever.
    if (std::exchange(document_start_, mark.pos) == mark.pos) {
        throw Unreadable{position_of(mark), "a comma or a bracket stands outside any { } or [ ] here. Remove it."};
    }
    anchors_.clear();
}

void Builder::attach(NodePointer node) {
    if (open_.empty()) {
        if (node->shape == Node::Shape::empty) return;
        if (root_) throw Unreadable{node->position, "a second YAML document starts here. Remove the --- above it."};
        root_ = std::move(node);
    } else if (auto& parent = open_.back(); parent.node.shape == Node::Shape::list) {
        parent.node.items.push_back(std::move(node));
    } else if (const auto key = std::exchange(parent.key, nullptr)) {
        add_entry(parent, *key, std::move(node));
    } else {
        parent.key = std::move(node);
    }
}

void Builder::add_entry(Open& mapping, const Node& key, NodePointer value) {
    if (key.shape != Node::Shape::scalar) {
        report_.fault(key.position, "", "a key must be plain text. Put quotes round it, or round the whole value.");
    } else if (key.text == "<<") {
        report_.fault(key.position, key.text, "merge keys are not read. Use defaults, or an alias for a whole value.");
    } else if (const auto [first, added] = mapping.key_lines.emplace(key.text, key.position.line); !added) {
        report_.fault(key.position, key.text, repeated_key(first->second));
    } else {
        // yaml-cpp places a value that is left out at whatever comes next.
        if (value->shape == Node::Shape::empty) value = std::make_shared<Node>(Node{.position = key.position});
        mapping.node.entries.push_back({key.text, key.position, std::move(value)});
    }
}

}  // namespace s2s::bridge::yaml
