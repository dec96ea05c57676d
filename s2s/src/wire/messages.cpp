#include "wire/messages.hpp"

#include <s2s/core/text.hpp>

#include <algorithm>
#include <charconv>
#include <limits>

namespace s2s::core {
namespace {

BatchLimits& batch_of(Terms& terms) {
    return terms.batch ? *terms.batch : terms.batch.emplace(largest_pull);
}

}  // namespace

constexpr std::array<NumericTerm, 4> numeric_terms{{
    {"REQUEST_EXPIRATION_MILLIS", "x-nifi-site-to-site-request-expiration",
     [](Terms& terms, std::int64_t number) { terms.timeout = std::chrono::milliseconds{number}; }},
    {"BATCH_COUNT", "x-nifi-site-to-site-batch-count",
     [](Terms& terms, std::int64_t number) {
         batch_of(terms).count = std::min<std::size_t>(number, largest_pull.count);
     }},
    {"BATCH_SIZE", "x-nifi-site-to-site-batch-size",
     [](Terms& terms, std::int64_t number) {
         batch_of(terms).size = std::min<std::uint64_t>(number, largest_pull.size);
     }},
    {"BATCH_DURATION", "x-nifi-site-to-site-batch-duration",
     [](Terms& terms, std::int64_t number) { batch_of(terms).time = std::chrono::milliseconds{number}; }},
}};

bool NumericTerm::read(std::string_view text, Terms& terms) const {
    std::int64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc{} || end != text.data() + text.size() || number < 0) return false;
    if (number > 0) set(terms, number);
    return true;
}

void throw_protocol_error(const std::string& what) {
    throw Error{ErrorCode::protocol_error,
                "The peer sent " + what + ". Check that it speaks Site-to-Site, and that nothing between alters it."};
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
