#pragma once

#include <s2s/error.hpp>

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

// Every parser of the project, as a check on any bytes. The fuzzer and the seeded tests run the same checks.

namespace s2s::test {

struct Parser {
    std::string_view name;
    /// Gives whether the bytes were taken as good input. It throws only if the parser has a fault.
    bool (*check)(std::string_view bytes);
    std::vector<std::string> samples;  ///< Good input, to start from.
};

/// What peers send.
std::vector<Parser> wire_parsers();
/// What we have left in Kafka and in folders.
std::vector<Parser> stored_parsers();
/// What people type and save.
std::vector<Parser> typed_parsers();
/// What record steps read.
std::vector<Parser> step_parsers();

inline std::vector<Parser> all_parsers() {
    auto all = wire_parsers();
    for (const auto& more : {stored_parsers(), typed_parsers(), step_parsers()})
        all.insert(all.end(), more.begin(), more.end());
    return all;
}

inline void require(bool holds, const char* promise) {
    if (!holds) throw std::logic_error{promise};
}

inline void require_showable(std::string_view message) {
    require(message.find_first_of("\r\n\x1b") == std::string_view::npos,
            "a message has no control characters from the input");
}

/// Nothing, if `parse` refuses its input as a parser may.
template <class Parse>
auto unless_refused(Parse parse) -> std::optional<decltype(parse())> {
    try {
        return parse();
    } catch (const Error& error) {
        require_showable(error.what());
        return std::nullopt;
    }
}

}  // namespace s2s::test
