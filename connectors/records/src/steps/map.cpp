#include "steps/runner.hpp"

#include <s2s/core/text.hpp>
#include <s2s/records/processor.hpp>
#include <s2s/stream/template.hpp>

#include <algorithm>

namespace s2s::records {
namespace {

constexpr std::string_view leftovers_key = "unknownData";

/// Gives whether anything is left of it.
bool drop_taken(Node& node) {
    if (node.taken) return false;
    if (node.first == nullptr) return true;
    if (node.kind == Kind::array) {
        // The other items keep their places.
        bool any_left = false;
        for (auto* item = node.first; item != nullptr; item = item->next) {
            if (drop_taken(*item)) {
                any_left = true;
            } else {
                *item = {.next = item->next};
            }
        }
        return any_left;
    }
    // A rule takes the last of a repeated key, and the earlier ones go with it.
    for (const auto* child = node.first; child != nullptr; child = child->next) {
        for (auto* earlier = node.first; child->taken && earlier != child; earlier = earlier->next) {
            if (earlier->has_key(child->key)) earlier->taken = true;
        }
    }
    node.erase_if([](Node& child) { return !drop_taken(child); });
    return node.first != nullptr;
}

bool only_copies_a_field(const Text& source) {
    return Expression{source}.single_field() != nullptr && !template_of(source).references().front().fallback;
}

class MapRunner final : public Runner {
public:
    explicit MapRunner(const Map& step) {
        uses_fields = true;
        if (step.rules.empty()) refuse("has no rule. Add one, as in $.id: $.ACCOUNT.ID.");
        Arena arena{1024};
        for (const auto& given : step.rules) {
            const bool only_copies = !given.fallback && std::ranges::all_of(given.from, only_copies_a_field);
            const auto& rule = rules_.emplace_back(
                Rule{given, Path{given.field}, {given.from.begin(), given.from.end()}, only_copies});
            for (const auto& source : given.from) {
                for (const auto& reference : template_of(source).references()) {
                    if (!reference.field.empty()) named_.emplace_back(reference.field);
                }
            }
            if (given.from.empty() && !given.fallback)
                refuse(rule.field.shown() + " needs a \"from\" or a \"default\".");
            if (given.fallback && given.type &&
                as_type({.kind = Kind::cell, .text = *given.fallback}, *given.type, false, arena) == nullptr) {
                refuse("the default of " + rule.field.shown() + " is not " + with_article(*given.type) + ".");
            }
        }
    }

    Otherwise apply(Record& record) override {
        auto& made = record.arena.make(Kind::object);
        for (const auto& rule : rules_) {
            if (auto* value = value_for(rule, record)) rule.field.set(made, *value, record.arena);
        }
        auto& left = *record.fields;
        // Even a source that was not needed, or it would stay in clear beside a field that is then encrypted.
        for (const auto& path : named_) {
            if (auto* source = path.find(left)) source->taken = true;
        }
        if (drop_taken(left) && (left.first != nullptr || !left.is_container())) {
            left.key = leftovers_key;
            if (made.find(leftovers_key) != nullptr)
                throw_bad_record("a rule sets $.unknownData, where the fields that no rule names must go.");
            made.append(left);
        }
        record.fields = &made;
        record.fields_changed = true;
        return Otherwise::pass;
    }

private:
    struct Rule {
        Map::Rule given;
        Path field;
        std::vector<Expression> from;
        bool only_copies;
    };

    static Node* value_for(const Rule& rule, Record& record) {
        const auto& given = rule.given;
        auto& arena = record.arena;
        Node* value = nullptr;
        for (const auto& source : rule.from) {
            const auto* found = source.find(record);
            if (found == nullptr) continue;
            value = &arena.copy(*found);
            break;
        }
        if (value == nullptr && given.fallback) value = &arena.make(Kind::text, *given.fallback);
        if (value == nullptr) {
            if (given.optional) return nullptr;
            throw Error{ErrorCode::missing_value, rule.from.front().shown() + " is missing, and " + rule.field.shown() +
                                                      " needs it. Give the rule a default, or optional: true."};
        }
        if (!rule.only_copies) rule.field.require_utf8(*value);
        if (given.trim && value->kind != Kind::bytes) value->text = core::trim(value->text);
        if (given.type) value = as_type(*value, *given.type, false, arena);
        if (value == nullptr)
            throw_bad_record("the value for " + rule.field.shown() + " is not " + with_article(*given.type) + ".");
        return value;
    }

    std::vector<Rule> rules_;
    std::vector<Path> named_;
};

}  // namespace

std::unique_ptr<Runner> make_runner(const Map& step, const Setting&) {
    return std::make_unique<MapRunner>(step);
}

}  // namespace s2s::records
