#include "steps/runner.hpp"

#include <s2s/core/text.hpp>
#include <s2s/stream/time_text.hpp>

#include <unistd.h>

#include <algorithm>
#include <climits>

// `set`, `remove` and `lineage`.

namespace s2s::records {
namespace {

constexpr std::string_view lineage_attribute = "s2s.lineage";
constexpr std::size_t longest_lineage = 16U << 10U;

class SetRunner final : public Runner {
public:
    explicit SetRunner(const Set& step) {
        if (step.values.empty()) refuse("has nothing to set. Write NAME: VALUE under it.");
        for (const auto& [target, text] : step.values) {
            const auto& [slot, value] = values_.emplace_back(Slot{target}, Expression{text});
            uses_fields = uses_fields || slot.field() || value.uses_fields();
        }
    }

    Otherwise apply(Record& record) override {
        for (const auto& [slot, value] : values_) slot.set(record, value.require(record));
        return Otherwise::pass;
    }

private:
    std::vector<std::pair<Slot, Expression>> values_;
};

class RemoveRunner final : public Runner {
public:
    explicit RemoveRunner(const Remove& step) : slots_{step.targets.begin(), step.targets.end()} {
        takes_tombstones = true;
        uses_fields = std::ranges::any_of(slots_, [](const Slot& slot) { return slot.field().has_value(); });
    }

    Otherwise apply(Record& record) override {
        for (const auto& slot : slots_) {
            if (!slot.field()) {
                const auto is_named = [&](const auto& each) {
                    return core::matches_pattern(slot.attribute(), each.first);
                };
                std::erase_if(record.attributes, is_named);
            } else if (record.fields != nullptr && slot.field()->erase(*record.fields)) {
                record.fields_changed = true;
            }
        }
        return Otherwise::pass;
    }

private:
    std::vector<Slot> slots_;
};

/// So that a value cannot pass for more pairs or hops.
void append_plain(std::string_view value, std::string& out) {
    const auto is_special = [](char each) { return each == ',' || each == ';' || each == '='; };
    std::ranges::replace_copy_if(value, std::back_inserter(out), is_special, '_');
}

class LineageRunner final : public Runner {
public:
    explicit LineageRunner(const Lineage& step) {
        std::array<char, HOST_NAME_MAX + 1> host{};
        gethostname(host.data(), host.size() - 1);
        append_plain(step.route, start_ += "v=1;route=");
        append_plain(host.data(), start_ += ";host=");
    }

    Otherwise apply(Record& record) override {
        if (std::exchange(now_, record.now) != record.now) time_ = stream::format_time(now_);
        const auto earlier = record.attribute(lineage_attribute).value_or("");
        if (earlier.size() > longest_lineage) {
            throw Error{ErrorCode::too_large, "its s2s.lineage is over 16 KB, so it may be going round in a loop."};
        }
        hops_.assign(earlier).append(earlier.empty() ? "" : ",").append(start_);
        hops_.append(";time=").append(time_).append(";from=");
        append_plain(record.origin(), hops_);
        record.set_attribute(lineage_attribute, record.arena.keep(hops_));
        return Otherwise::pass;
    }

private:
    std::string start_;
    stream::Time now_ = stream::Time::min();
    std::string time_;
    std::string hops_;
};

}  // namespace

std::unique_ptr<Runner> make_runner(const Set& step, const Setting&) {
    return std::make_unique<SetRunner>(step);
}

std::unique_ptr<Runner> make_runner(const Remove& step, const Setting&) {
    return std::make_unique<RemoveRunner>(step);
}

std::unique_ptr<Runner> make_runner(const Lineage& step, const Setting&) {
    return std::make_unique<LineageRunner>(step);
}

}  // namespace s2s::records
