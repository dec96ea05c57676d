#include "config/report.hpp"

#include <s2s/core/text.hpp>

#include <algorithm>
#include <utility>

namespace s2s::bridge {
namespace {

std::string with_key(std::string_view key, std::string_view message) {
    return (key.empty() ? "" : core::printable(key) + ": ") + std::string{message};
}

}  // namespace

Report::Report(std::string_view file) : file_{core::printable(file, 1024)} {}

void Report::fault(Position position, std::string_view key, std::string_view message) {
    ++fault_count_;
    add(position, with_key(key, message) + " [bad_config]");
}

void Report::warn(Position position, std::string_view key, std::string_view message) {
    add(position, "warning: " + with_key(key, message));
}

void Report::add(Position position, std::string text) {
    // What an alias repeats is read once for each use.
    const auto same = [&](const Remark& remark) { return remark.position == position && remark.text == text; };
    if (std::ranges::count(closed_lines_, position.line) > 0 || std::ranges::any_of(remarks_, same)) return;
    if (remarks_.size() == max_remarks) {
        ++left_out_;
        return;
    }
    remarks_.push_back({position, std::move(text)});
}

std::string Report::text() const {
    auto sorted = remarks_;
    std::ranges::stable_sort(
        sorted, {}, [](const Remark& remark) { return std::pair{remark.position.line, remark.position.column}; });
    std::string text;
    for (const auto& [position, remark] : sorted) {
        text += file_;
        if (position.line > 0) text += ":" + std::to_string(position.line) + ":" + std::to_string(position.column);
        text += ": " + remark + "\n";
    }
    if (left_out_ > 0) text += file_ + ": " + std::to_string(left_out_) + " more are not shown.\n";
    return text;
}

std::string quoted_list(const std::vector<std::string_view>& names) {
    const auto shown = std::min<std::size_t>(names.size(), 20);
    std::string list;
    for (std::size_t index = 0; index < shown; ++index) {
        if (index > 0) list += index + 1 == names.size() ? " and " : ", ";
        list += core::in_quotes(names[index]);
    }
    if (shown < names.size()) list += " and " + std::to_string(names.size() - shown) + " more";
    return list;
}

std::string suggest(std::string_view word, const std::vector<std::string_view>& candidates, std::string_view lead) {
    if (const auto meant = core::closest(word, candidates)) return "Did you mean " + core::in_quotes(*meant) + "?";
    return std::string{lead} + " " + quoted_list(candidates) + ".";
}

}  // namespace s2s::bridge
