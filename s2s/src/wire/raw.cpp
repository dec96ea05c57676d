#include "wire/raw.hpp"

#include <s2s/core/text.hpp>

#include <algorithm>

namespace s2s::core::raw {
namespace {

/// Nothing, for a number that is no code.
std::optional<bool> carries_message(ResponseCode code) noexcept {
    switch (code) {
        case ResponseCode::confirm_transaction:
        case ResponseCode::cancel_transaction:
        case ResponseCode::port_not_in_valid_state:
        case ResponseCode::unknown_property_name:
        case ResponseCode::illegal_property_value:
        case ResponseCode::missing_property:
        case ResponseCode::unauthorized:
        case ResponseCode::abort: return true;
        case ResponseCode::properties_ok:
        case ResponseCode::continue_transaction:
        case ResponseCode::finish_transaction:
        case ResponseCode::transaction_finished:
        case ResponseCode::finished_but_destination_full:
        case ResponseCode::bad_checksum:
        case ResponseCode::more_data:
        case ResponseCode::no_more_data:
        case ResponseCode::unknown_port:
        case ResponseCode::destination_full: return false;
    }
    return std::nullopt;
}

std::string as_short_ascii(std::string_view text) {
    constexpr std::size_t longest = 2000;
    std::string ascii{text.substr(0, longest)};
    std::ranges::replace_if(ascii, [](unsigned char byte) { return byte == 0 || byte > 0x7F; }, '?');
    return ascii;
}

std::optional<Response> set_property(Handshake& handshake, std::string_view name, std::string_view value) {
    auto& terms = handshake.terms;
    bool well_formed = true;
    if (name == "GZIP") {
        terms.compression = equals_ignoring_case(value, "true");
    } else if (name == "PORT_IDENTIFIER") {
        handshake.port_id = value;
    } else if (const auto* term = std::ranges::find(numeric_terms, name, &NumericTerm::property);
               term != numeric_terms.end()) {
        well_formed = term->read(value, terms);
    } else {
        return Response{ResponseCode::unknown_property_name, "There is no property " + in_quotes(name) + "."};
    }
    if (well_formed) return std::nullopt;
    return Response{ResponseCode::illegal_property_value, std::string{name} + " must be a number from 0 up."};
}

}  // namespace

void append_utf(std::string& out, std::string_view text) {
    append_big(out, static_cast<std::uint16_t>(text.size()));
    out += text;
}

void append_opening(std::string& out, std::int32_t version, const Handshake& handshake) {
    const auto& terms = handshake.terms;
    std::vector<std::pair<std::string_view, std::string>> properties{
        {"GZIP", terms.compression ? "true" : "false"},
        {"REQUEST_EXPIRATION_MILLIS", std::to_string(terms.timeout.count())}};
    if (!handshake.port_id.empty()) properties.emplace_back("PORT_IDENTIFIER", handshake.port_id);
    if (terms.batch) {
        properties.emplace_back("BATCH_COUNT", std::to_string(terms.batch->count));
        properties.emplace_back("BATCH_SIZE", std::to_string(terms.batch->size));
        properties.emplace_back("BATCH_DURATION", std::to_string(terms.batch->time.count()));
    }

    out += magic;
    append_utf(out, protocol_name);
    append_big(out, version);
    append_utf(out, handshake.connection_id);
    append_utf(out, handshake.transit_uri);
    append_big(out, static_cast<std::int32_t>(properties.size()));
    for (const auto& [name, value] : properties) {
        append_utf(out, name);
        append_utf(out, value);
    }
}

void append_codec_request(std::string& out) {
    append_utf(out, request_codec);
    append_utf(out, codec_name);
    append_big(out, codec_version);
}

void append_response(std::string& out, ResponseCode code, std::string_view message) {
    out += "RC";
    out += static_cast<char>(code);
    if (carries_message(code).value_or(false)) append_utf(out, as_short_ascii(message));
}

void append_negotiation(std::string& out, const Negotiation& negotiation) {
    out += static_cast<char>(negotiation.verdict);
    if (negotiation.verdict == Negotiation::Verdict::other_version) append_big(out, negotiation.version);
    if (negotiation.verdict == Negotiation::Verdict::refused) append_utf(out, as_short_ascii(negotiation.reason));
}

void append_peers(std::string& out, const std::vector<ListedPeer>& peers) {
    append_big(out, static_cast<std::int32_t>(peers.size()));
    for (const auto& peer : peers) {
        append_utf(out, peer.address.host);
        append_big(out, std::int32_t{peer.address.port});
        out += static_cast<char>(peer.secure);
        append_big(out, static_cast<std::int32_t>(peer.queued));
    }
}

Proposal parse_proposal(Cursor& cursor) {
    return {std::string{cursor.utf()}, cursor.number<std::int32_t>()};
}

Greeting parse_greeting(Cursor& cursor) {
    constexpr std::uint32_t max_properties = 32;
    Greeting greeting{{.connection_id = std::string{cursor.utf()}, .transit_uri = std::string{cursor.utf()}}};
    const auto count = cursor.number<std::uint32_t>();
    if (count > max_properties) throw_protocol_error("a handshake with " + std::to_string(count) + " properties");
    bool has_compression = false;
    for (std::uint32_t index = 0; index < count; ++index) {
        const auto name = cursor.utf();
        auto fault = set_property(greeting.handshake, name, cursor.utf());
        if (!greeting.fault) greeting.fault = std::move(fault);
        has_compression = has_compression || name == "GZIP";
    }
    if (!greeting.fault && !has_compression) greeting.fault = {ResponseCode::missing_property, "GZIP"};
    return greeting;
}

std::string parse_request(Cursor& cursor) {
    return std::string{cursor.utf()};
}

Negotiation parse_negotiation(Cursor& cursor) {
    using Verdict = Negotiation::Verdict;
    const auto verdict = static_cast<Verdict>(cursor.number<std::uint8_t>());
    if (cursor.starved()) return {};
    switch (verdict) {
        case Verdict::accepted: return {.verdict = verdict};
        case Verdict::other_version: return {.verdict = verdict, .version = cursor.number<std::int32_t>()};
        case Verdict::refused: return {.verdict = verdict, .reason = std::string{cursor.utf()}};
    }
    throw_protocol_error("an answer that is not RAW Site-to-Site");
}

Response parse_response(Cursor& cursor) {
    const auto marker = cursor.bytes(2);
    const auto code = static_cast<ResponseCode>(cursor.number<std::uint8_t>());
    if (cursor.starved()) return {};
    // Whatever stands here after a wrong length may be content, so it is not quoted.
    if (marker != "RC") throw_protocol_error("other bytes where a response code belongs");
    const auto has_message = carries_message(code);
    if (!has_message) throw_protocol_error("the unknown response code " + std::to_string(static_cast<int>(code)));
    return {code, *has_message ? std::string{cursor.utf()} : std::string{}};
}

std::vector<ListedPeer> parse_peers(Cursor& cursor) {
    const auto count = cursor.number<std::uint32_t>();
    if (count > max_peers) throw_protocol_error("a list of " + std::to_string(count) + " peers");
    std::vector<ListedPeer> peers;
    while (peers.size() < count) {
        const auto host = cursor.utf();
        const auto port = cursor.number<std::int32_t>();
        const bool secure = cursor.number<std::uint8_t>() != 0;
        const auto queued = cursor.number<std::int32_t>();
        if (cursor.starved()) break;
        peers.push_back(checked_peer(host, port, secure, queued));
    }
    return peers;
}

}  // namespace s2s::core::raw
