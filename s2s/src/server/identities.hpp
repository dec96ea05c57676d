#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace s2s::core {

/// Who may use a port.
class Identities {
public:
    /// None lets in everyone, as on a server without TLS. Throws `bad_config`.
    explicit Identities(const std::vector<std::string>& written);

    [[nodiscard]] bool allow(std::string_view subject) const;

private:
    /// Types and values. They are compared one by one, so that no value can pose as several parts.
    using Name = std::vector<std::pair<std::string, std::string>>;
    static Name parse(std::string_view text);

    std::vector<Name> patterns_;
    bool anyone_;
};

}  // namespace s2s::core
