#include "formats/json.hpp"
#include "steps/runner.hpp"

#include <s2s/core/text.hpp>

#include <re2/re2.h>

#include <algorithm>
#include <set>

// `filter` and `validate`.

namespace s2s::records {
namespace {

constexpr std::size_t most_new_fields = 1000;

class Check {
public:
    explicit Check(const Test& test) : test_{test}, fails_{test.fails.begin(), test.fails.end()} {
        if (test.pattern.empty()) return;
        pattern_ = std::make_shared<const RE2>(test.pattern, RE2::Quiet);
        if (!pattern_->ok()) refuse("RE2 cannot read the pattern: " + core::printable(pattern_->error()) + ".");
    }

    /// What is wrong with the value, which is not quoted. Empty if nothing is.
    [[nodiscard]] std::string_view fault_of(const Node* value, Arena& arena) const {
        if (is_absent(value) && test_.optional) return {};
        const auto passes = [&](const Check& other) { return other.fault_of(value, arena).empty(); };
        if (std::ranges::any_of(fails_, passes)) return "is what it must not be";
        if (test_.exists == false) return is_absent(value) ? "" : "is there, and must not be";
        if (!is_absent(value)) return fault_of_present(*value, arena);
        const bool tests_more =
            !test_.values.empty() || test_.exists || test_.type || pattern_ || test_.min || test_.max;
        return tests_more || fails_.empty() ? "is missing" : "";
    }

private:
    [[nodiscard]] std::string_view fault_of_present(const Node& value, Arena& arena) const {
        if (test_.type && as_type(value, *test_.type, true, arena) == nullptr) return not_of_type_;
        if (test_.min || test_.max) {
            const auto number = number_in(value);
            if (!number) return "is not a number";
            if (*number < test_.min.value_or(*number)) return "is below its min";
            if (*number > test_.max.value_or(*number)) return "is above its max";
        }
        if (!pattern_ && test_.values.empty()) return {};
        const auto text = text_of(value, arena);
        if (pattern_ && !RE2::FullMatch({text.data(), text.size()}, *pattern_)) return "does not match its pattern";
        const auto equals = [&](const std::string& wanted) {
            if (text == wanted) return true;
            return value.kind == Kind::number && number_in(value) &&
                   number_in(value) == number_in({.kind = Kind::cell, .text = wanted});
        };
        return test_.values.empty() || std::ranges::any_of(test_.values, equals) ? "" : "is none of its values";
    }

    Test test_;
    std::vector<Check> fails_;
    std::shared_ptr<const RE2> pattern_;
    std::string not_of_type_ = test_.type ? "is not " + with_article(*test_.type) : "";
};

class Conditions {
public:
    struct Unmet {
        const Expression* value;
        std::string_view fault;

        /// Throws for `fail`.
        [[nodiscard]] Otherwise then(Otherwise otherwise) const {
            if (otherwise == Otherwise::fail) throw_bad_record(value->shown() + ' ' + std::string{fault} + '.');
            return otherwise;
        }
    };

    explicit Conditions(const std::vector<Condition>& conditions) {
        if (conditions.empty()) refuse("has nothing to test. Add a field or an attribute.");
        for (const auto& [value, test] : conditions) {
            const auto& added = all.emplace_back(Expression{value}, Check{test}).first;
            if (added.is_single()) continue;
            refuse(core::in_quotes(added.shown()) + " is plain text. Write $." + added.shown() + " for a field, or ${" +
                   added.shown() + "} for an attribute.");
        }
    }

    [[nodiscard]] std::optional<Unmet> first_unmet(Record& record) const {
        for (const auto& [value, check] : all) {
            if (const auto fault = check.fault_of(value.find(record), record.arena); !fault.empty()) {
                return Unmet{&value, fault};
            }
        }
        return std::nullopt;
    }

    [[nodiscard]] bool use_fields() const {
        return std::ranges::any_of(all, [](const auto& each) { return each.first.uses_fields(); });
    }

    std::vector<std::pair<Expression, Check>> all;
};

class FilterRunner final : public Runner {
public:
    explicit FilterRunner(const Filter& step)
        : any_of_{step.any_of.begin(), step.any_of.end()}, otherwise_{step.otherwise} {
        if (any_of_.empty()) refuse("has nothing to test. Add a field or an attribute.");
        uses_fields = std::ranges::any_of(any_of_, &Conditions::use_fields);
    }

    Otherwise apply(Record& record) override {
        std::optional<Conditions::Unmet> unmet;
        for (const auto& conditions : any_of_) {
            unmet = conditions.first_unmet(record);
            if (!unmet) return Otherwise::pass;
        }
        return unmet->then(otherwise_);
    }

private:
    std::vector<Conditions> any_of_;
    Otherwise otherwise_;
};

class ValidateRunner final : public Runner {
public:
    ValidateRunner(const Validate& step, stream::Log log)
        : conditions_{step.conditions}, otherwise_{step.otherwise}, log_{std::move(log)} {
        uses_fields = conditions_.use_fields();
        for (const auto& [value, check] : conditions_.all) {
            if (value.single_field() != nullptr) declare(*value.single_field());
        }
    }

    Otherwise apply(Record& record) override {
        if (const auto unmet = conditions_.first_unmet(record)) return unmet->then(otherwise_);
        if (uses_fields) look_for_news(*record.fields, declared_, record);
        return Otherwise::pass;
    }

private:
    struct Declared {
        std::string key{};
        std::string path = "$";
        std::vector<Declared> children{};
    };

    void declare(const Path& path) {
        auto* parent = &declared_;
        for (const auto& part : path.parts()) {
            if (part.index) return;
            const auto known = std::ranges::find(parent->children, part.key, &Declared::key);
            parent = known != parent->children.end()
                         ? &*known
                         : &parent->children.emplace_back(Declared{part.key, parent->path + '.' + part.key});
        }
    }

    /// What lies within a field is new only if other things within it are declared.
    void look_for_news(const Node& node, const Declared& declared, Record& record) {
        if (node.kind != Kind::object || declared.children.empty()) return;
        for (const auto* child = node.first; child != nullptr; child = child->next) {
            const auto known = std::ranges::find_if(declared.children, [&](const Declared& each) {
                return node.any_case ? core::equals_ignoring_case(each.key, child->key) : each.key == child->key;
            });
            if (known != declared.children.end()) {
                look_for_news(*child, *known, record);
                continue;
            }
            record.has_new_field = true;
            if (told_.size() == most_new_fields) continue;
            const auto [name, is_new] = told_.insert(core::printable(declared.path + '.' + std::string{child->key}));
            if (is_new) log_(LogLevel::info, "validate: accepts the new field " + *name);
        }
    }

    Conditions conditions_;
    Otherwise otherwise_;
    stream::Log log_;
    Declared declared_;
    std::set<std::string> told_;
};

}  // namespace

std::unique_ptr<Runner> make_runner(const Filter& step, const Setting&) {
    return std::make_unique<FilterRunner>(step);
}

std::unique_ptr<Runner> make_runner(const Validate& step, const Setting& setting) {
    return std::make_unique<ValidateRunner>(step, setting.log);
}

}  // namespace s2s::records
