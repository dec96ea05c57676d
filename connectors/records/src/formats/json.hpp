#pragma once

#include "value.hpp"

namespace s2s::records {

class JsonParser {
public:
    JsonParser();
    ~JsonParser();

    /// One value, whose texts lie in `text` or in the arena. Throws `bad_record` or `too_large`.
    Node& parse(std::string_view text, Arena& arena);

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// On one line. Bytes become base64.
void write_json(const Node& node, std::string& out);

/// A scalar as plain text, and anything else as JSON.
std::string_view text_of(const Node& node, Arena& arena);

}  // namespace s2s::records
