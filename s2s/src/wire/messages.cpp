#include "wire/messages.hpp"

#include <s2s/core/text.hpp>

#include <algorithm>
#include <limits>

namespace s2s::core {

void throw_protocol_error(const std::string& what) {
    throw Error{ErrorCode::protocol_error,
                "The peer sent " + what + ". Check that it is a NiFi, and that nothing between alters the traffic."};
}

bool is_plain_id(std::string_view id) noexcept {
    constexpr std::size_t longest = 128;
    constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-";
    return !id.empty() && id.size() <= longest && id.find_first_not_of(allowed) == std::string_view::npos;
}

ListedPeer checked_peer(std::string_view host, std::int64_t port, bool secure, std::int64_t queued) {
    if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
    if (!is_host(host) || port < 1 || port > std::numeric_limits<std::uint16_t>::max()) {
        throw Error{ErrorCode::protocol_error, "NiFi advertises the peer " + in_quotes(host) + " with port " +
                                                   std::to_string(port) +
                                                   ", which is no address. Correct nifi.remote.input.host on it."};
    }
    return {{to_lower(host), static_cast<std::uint16_t>(port)},
            secure,
            static_cast<std::uint64_t>(std::clamp<std::int64_t>(queued, 0, std::numeric_limits<std::int32_t>::max()))};
}

}  // namespace s2s::core
