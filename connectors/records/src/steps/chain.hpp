#pragma once

#include "steps/runner.hpp"

namespace s2s::records {

/// A pipeline's steps at work, in their order.
class Chain {
public:
    Chain() = default;

    /// Throws `bad_config`.
    Chain(const Pipeline& pipeline, const Setting& setting) {
        for (const auto& step : pipeline.steps) {
            steps_.emplace_back("step " + std::to_string(steps_.size() + 1) + " (" + std::string{name_of(step)} + ")",
                                make_runner(step, setting, has_fields(pipeline.from.type)));
        }
    }

    /// The verdict of the first step that does not pass the record. An `Error` names its step.
    Otherwise apply(Record& record) {
        for (const auto& [name, step] : steps_) {
            if (step->uses_fields && record.fields == nullptr && !step->takes_tombstones) continue;
            try {
                if (const auto verdict = step->apply(record); verdict != Otherwise::pass) return verdict;
            } catch (const Error& error) {
                throw located(name, error);
            }
        }
        return Otherwise::pass;
    }

private:
    std::vector<std::pair<std::string, std::unique_ptr<Runner>>> steps_;
};

}  // namespace s2s::records
