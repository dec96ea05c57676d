#pragma once

#include "wire/cursor.hpp"
#include "wire/messages.hpp"

// The messages of the RAW transport. What a parser gives counts only if its cursor is not starved.

namespace s2s::core::raw {

inline constexpr std::int32_t newest_version = 6;
/// Earlier ones know no batch limits.
inline constexpr std::int32_t oldest_version = 5;

inline constexpr std::string_view magic = "NiFi";
inline constexpr std::string_view protocol_name = "SocketFlowFileProtocol";
inline constexpr std::string_view codec_name = "StandardFlowFileCodec";
inline constexpr std::int32_t codec_version = 1;

inline constexpr std::string_view request_codec = "NEGOTIATE_FLOWFILE_CODEC";
inline constexpr std::string_view request_peers = "REQUEST_PEER_LIST";
inline constexpr std::string_view request_push = "SEND_FLOWFILES";
inline constexpr std::string_view request_pull = "RECEIVE_FLOWFILES";
inline constexpr std::string_view request_shutdown = "SHUTDOWN";

/// `continue_transaction`, which stands between packets.
inline constexpr std::string_view packet_separator = "RC\x0A";

struct Handshake {
    std::string connection_id{};
    std::string transit_uri{};
    std::string port_id{};  ///< Empty, to ask only for peers.
    Terms terms{};
};

/// A handshake as a server reads it.
struct Greeting {
    Handshake handshake{};
    std::optional<Response> fault{};  ///< The answer, if a property is wrong.
};

struct Proposal {
    std::string name{};
    std::int32_t version = 0;
};

/// The answer to a proposed protocol or codec.
struct Negotiation {
    enum class Verdict : std::uint8_t { accepted = 20, other_version = 21, refused = 255 };
    Verdict verdict = Verdict::refused;
    std::int32_t version = 0;
    std::string reason{};
};

/// For ASCII, which is the same in Java's modified UTF-8.
void append_utf(std::string& out, std::string_view text);
void append_opening(std::string& out, std::int32_t version, const Handshake& handshake);
void append_codec_request(std::string& out);
/// The message is cut short, and what is not ASCII is replaced.
void append_response(std::string& out, ResponseCode code, std::string_view message = {});
void append_negotiation(std::string& out, const Negotiation& negotiation);
void append_peers(std::string& out, const std::vector<ListedPeer>& peers);

Proposal parse_proposal(Cursor& cursor);
Greeting parse_greeting(Cursor& cursor);
std::string parse_request(Cursor& cursor);
Negotiation parse_negotiation(Cursor& cursor);
Response parse_response(Cursor& cursor);
std::vector<ListedPeer> parse_peers(Cursor& cursor);

}  // namespace s2s::core::raw
