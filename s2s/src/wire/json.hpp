#pragma once

#include "wire/messages.hpp"

// The JSON that NiFi's REST API answers with. Unknown fields are ignored.

namespace s2s::core::json {

SiteDescription parse_description(std::string_view text);
std::vector<ListedPeer> parse_peers(std::string_view text);

/// Nothing if the text is not a transaction's result, as many of NiFi's errors are not.
std::optional<Response> parse_result(std::string_view text);

/// The identity in an answer of `/flow/current-user`.
std::optional<std::string> parse_identity(std::string_view text);

}  // namespace s2s::core::json
