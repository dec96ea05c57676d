#pragma once

#include "value.hpp"

namespace s2s::records {

/// `$.a.b`, `$.tags[0]`, `$['Unit Price']`, `$[4]`. A number counts from 0, in an array or among CSV columns.
class Path {
public:
    struct Part {
        std::string key{};
        std::optional<std::size_t> index{};
    };

    static bool is_meant_by(std::string_view text) noexcept { return text.starts_with("$.") || text.starts_with("$["); }

    /// Throws `bad_config`.
    explicit Path(std::string_view text);

    [[nodiscard]] Node* find(Node& root) const noexcept;

    /// Makes the objects on the way. Throws `bad_record` if something else stands there.
    void set(Node& root, Node& value, Arena& arena) const;

    /// For a value from outside the record, which no reader has checked. Throws `bad_record`.
    void require_utf8(const Node& value) const;

    /// Gives whether it was there.
    bool erase(Node& root) const;

    /// Safe for a message.
    [[nodiscard]] const std::string& shown() const noexcept { return shown_; }
    [[nodiscard]] const std::vector<Part>& parts() const noexcept { return parts_; }

private:
    std::string shown_;
    std::vector<Part> parts_;
};

}  // namespace s2s::records
