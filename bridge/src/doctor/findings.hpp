#pragma once

#include <s2s/core/diagnosis.hpp>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

namespace s2s::bridge {

/// What the doctor has found, each thing once, however many routes lead to it.
class Findings {
public:
    using Level = core::Finding::Level;

    void ok(std::string check, std::string message) { add({Level::ok, std::move(check), std::move(message)}); }
    void warn(std::string check, std::string message) { add({Level::warning, std::move(check), std::move(message)}); }
    void fail(std::string check, ErrorCode code, std::string message) {
        add({Level::failed, std::move(check), std::move(message), code});
    }

    void add(core::Finding finding) {
        const auto same = [&](const auto& known) {
            return known.level == finding.level && known.message == finding.message;
        };
        if (std::ranges::none_of(all_, same)) all_.push_back(std::move(finding));
    }

    [[nodiscard]] const std::vector<core::Finding>& all() const noexcept { return all_; }

private:
    std::vector<core::Finding> all_;
};

}  // namespace s2s::bridge
