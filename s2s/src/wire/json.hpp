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

/// The id of the group that has the port, in an answer of `/output-ports/ID`.
std::optional<std::string> parse_parent_group(std::string_view text);

struct Queue {
    bool readable = false;
    bool balanced = false;
    bool first_in_first_out = false;
};

/// Those that lead into a port, in an answer of `/process-groups/ID/connections`.
std::vector<Queue> parse_queues_into(std::string_view text, std::string_view port_id);

/// A server's side of each. Text must be UTF-8.
std::string write_description(const SiteDescription& description, std::uint16_t http_port);
std::string write_peers(const std::vector<ListedPeer>& peers);
std::string write_result(const Response& response, std::size_t flow_files);
std::string write_identity(std::string_view identity);

}  // namespace s2s::core::json
