#pragma once

#include "config/options.hpp"
#include "config/value.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace s2s::bridge {

/// The first key of a dotted name.
std::string_view head_of(std::string_view name) noexcept;

/// One mapping, matched against the options of its scope. Making it reports the keys that match none.
class Section {
public:
    struct Setting {
        const Option* option;
        Value value;  ///< Its key is the option's dotted name.

        bool apply_to(Draft& draft) const;
    };

    Section(const Value& mapping, Scope scope);

    [[nodiscard]] const std::vector<Setting>& settings() const noexcept { return settings_; }
    [[nodiscard]] const Value* find(std::string_view name) const noexcept;

    /// Whether it has this option or group of options, even an empty one.
    [[nodiscard]] bool has(std::string_view name) const noexcept;

    /// Whether the option is absent, and no fault that was reported explains why.
    [[nodiscard]] bool lacks(std::string_view name) const noexcept;

    /// False if any value had a fault.
    bool apply_to(Draft& draft) const;

private:
    void read(const Value& mapping, const std::string& prefix);
    void report_unknown(const Value& entry, const std::string& prefix);

    Scope scope_;
    std::vector<Setting> settings_;
    std::vector<std::string> groups_;
    std::vector<std::string> faulty_;  ///< Options and groups that were mistyped or have the wrong shape.
};

}  // namespace s2s::bridge
