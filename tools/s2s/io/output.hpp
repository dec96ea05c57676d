#pragma once

#include "io/file.hpp"

#include <string>
#include <string_view>

namespace s2s::cli {

/// Writes through a buffer, which only `flush` empties for certain. A terminal gets control characters as `\xNN`.
class Output {
public:
    explicit Output(const File& file) : file_{&file}, is_terminal_{file.is_terminal()} {}

    void write(std::string_view bytes);
    void flush();

private:
    void write_through(std::string_view bytes) const;

    const File* file_;
    bool is_terminal_;
    std::string buffer_;
};

/// Writes to standard output, and throws if that fails.
void print(std::string_view text);

}  // namespace s2s::cli
