#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace s2s::bridge {

/// A place in the config file, counted from 1. Line 0 means the file as a whole.
struct Position {
    int line = 0;
    int column = 0;

    bool operator==(const Position&) const = default;
};

/// All that is wrong with one config file.
class Report {
public:
    /// More than this are counted, and not kept.
    static constexpr std::size_t max_remarks = 500;

    explicit Report(std::string_view file);

    /// `message` names the cause and the fix. `key` may be empty.
    void fault(Position position, std::string_view key, std::string_view message);
    void warn(Position position, std::string_view key, std::string_view message);

    /// Drops later remarks on this line, as they would only follow from the one that was made.
    void close_line(int line) { closed_lines_.push_back(line); }

    [[nodiscard]] const std::string& file() const noexcept { return file_; }

    /// Every call of `fault` counts, so a caller can tell whether what it just read is sound.
    [[nodiscard]] std::size_t fault_count() const noexcept { return fault_count_; }

    /// A line for each remark, in the order of the file.
    [[nodiscard]] std::string text() const;

private:
    struct Remark {
        Position position;
        std::string text;
    };

    void add(Position position, std::string text);

    std::string file_;
    std::vector<Remark> remarks_;
    std::vector<int> closed_lines_;
    std::size_t fault_count_ = 0;
    std::size_t left_out_ = 0;
};

/// `"a", "b" and "c"`, cut short if there are many.
std::string quoted_list(const std::vector<std::string_view>& names);

/// `Did you mean "x"?` if a candidate is close, else `lead` and all of them.
std::string suggest(std::string_view word, const std::vector<std::string_view>& candidates, std::string_view lead);

}  // namespace s2s::bridge
