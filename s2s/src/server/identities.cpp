#include "server/identities.hpp"

#include <s2s/core/host.hpp>
#include <s2s/core/text.hpp>

#include <algorithm>

namespace s2s::core {
namespace {

/// NiFi 1, NiFi 2 and OpenSSL each have a spelling of their own for some types.
std::string plain_type(std::string_view written) {
    auto type = to_lower(trim(written));
    if (type.starts_with("oid.")) type.erase(0, 4);
    if (type == "1.2.840.113549.1.9.1" || type == "e") return "emailaddress";
    return type == "2.5.4.5" ? "serialnumber" : type;
}

/// Up to the next separator that is neither quoted nor escaped, which it takes too.
std::string take_value(std::string_view& text) {
    std::string value;
    std::size_t significant = 0;
    bool quoted = false;
    while (!text.empty()) {
        const bool escaped = text.front() == '\\' && text.size() > 1;
        const char letter = text[escaped ? 1 : 0];
        text.remove_prefix(escaped ? 2 : 1);
        const bool literal = escaped || (quoted && letter != '"');
        if (!literal && (letter == ',' || letter == '+')) break;
        if (!literal && letter == '"') {
            quoted = !quoted;
        } else if (literal || letter != ' ') {
            value += letter;
            significant = value.size();
        } else if (!value.empty()) {
            value += letter;
        }
    }
    value.resize(significant);
    return value;
}

}  // namespace

/// Empty for text that is no name.
Identities::Name Identities::parse(std::string_view text) {
    Name name;
    while (!trim(text).empty()) {
        const auto equals = text.find('=');
        auto type = plain_type(text.substr(0, equals));
        if (equals == std::string_view::npos || type.empty() || type.find_first_of(", +/*") != std::string::npos) {
            return {};
        }
        text.remove_prefix(equals + 1);
        name.emplace_back(std::move(type), take_value(text));
    }
    return name;
}

Identities::Identities(const std::vector<std::string>& written) : anyone_{written.empty()} {
    for (const auto& text : written) {
        if (equals_ignoring_case(trim(text), "any")) {
            anyone_ = true;
        } else if (patterns_.emplace_back(parse(text)).empty()) {
            throw Error{ErrorCode::bad_config, in_quotes(text) +
                                                   " is no identity. Write a certificate's subject as NiFi does, "
                                                   "as in \"CN=till-*, OU=Stores\", or write any."};
        }
    }
}

bool Identities::allow(std::string_view subject) const {
    if (anyone_) return true;
    const auto name = parse(subject);
    return std::ranges::any_of(patterns_, [&](const Name& pattern) {
        return std::ranges::equal(pattern, name, [](const auto& wanted, const auto& given) {
            return wanted.first == given.first && matches_pattern(wanted.second, given.second);
        });
    });
}

void check_identities(const std::vector<std::string>& identities, bool tls) {
    if (tls && identities.empty()) {
        throw Error{ErrorCode::bad_config,
                    "With TLS, a port must say who may use it. Set its identities to the subjects of their "
                    "certificates, or to any for every certificate that is trusted."};
    }
    if (!tls && !identities.empty()) {
        throw Error{ErrorCode::bad_config,
                    "Without TLS, callers have no identity to check. Set the server's tls, or remove identities."};
    }
    std::ignore = Identities{identities};
}

}  // namespace s2s::core
