#pragma once

#include <cstdint>
#include <string_view>

namespace s2s::cli {

/// Counts lines that end in LF, CRLF or CR, however the text is cut up.
class LineCounter {
public:
    void pass(std::string_view text) noexcept {
        for (const char letter : text) {
            if (letter == '\r' || (letter == '\n' && !after_return_)) ++line_;
            after_return_ = letter == '\r';
        }
    }

    [[nodiscard]] std::uint64_t line() const noexcept { return line_; }

private:
    std::uint64_t line_ = 1;
    bool after_return_ = false;
};

}  // namespace s2s::cli
