#include "exchange/raw_session.hpp"

#include <s2s/core/text.hpp>

#include "net/read_message.hpp"
#include "wire/port_refusal.hpp"

#include <unistd.h>

namespace s2s::core {

using Verdict = raw::Negotiation::Verdict;

template <class Message>
Task<Message> RawSession::read(Message (*parse)(Cursor&)) {
    return read_message(*connection_, parse, connection_->socket().deadline());
}

Task<std::unique_ptr<RawSession>> RawSession::open(LinkSpec spec) {
    const auto dialer = spec.agent->dialer();
    // The handshake follows the proposal unasked, so a counter-offer takes a new connection.
    for (auto version = raw::newest_version;;) {
        auto connection = co_await dialer->dial(spec.endpoint);
        connection->socket().acknowledge_promptly();
        auto session = std::make_unique<RawSession>(std::move(connection));
        session->enter_transaction();
        const auto answer = co_await session->propose(version, spec);
        if (answer.verdict == Verdict::accepted) {
            const auto response = co_await session->read_response();
            session->leave_transaction();
            if (response.code != ResponseCode::properties_ok) {
                throw port_refusal(response, spec.port, session->peer(), dialer->identity());
            }
            session->port_ = spec.port;
            if (!spec.port.id.empty()) session->request_codec();
            co_return session;
        }
        if (answer.verdict == Verdict::refused || answer.version < raw::oldest_version || answer.version >= version) {
            throw Error{ErrorCode::protocol_error, session->peer() + " speaks neither version 5 nor 6 of RAW " +
                                                       "Site-to-Site. Set transport to http."};
        }
        version = answer.version;
    }
}

Task<raw::Negotiation> RawSession::propose(std::int32_t version, const LinkSpec& spec) {
    const raw::Handshake handshake{.connection_id = "s2s-" + std::to_string(getpid()),
                                   .transit_uri = "nifi://" + spec.endpoint.name.text(),
                                   .port_id = spec.port.id,
                                   .terms = spec.terms};
    raw::append_opening(output_, version, handshake);
    co_await flush();
    co_return co_await read(raw::parse_negotiation);
}

RawSession::~RawSession() {
    if (open_transactions_ > 0) return;
    // NiFi logs an error for a connection that ends without this.
    output_.clear();
    raw::append_utf(output_, raw::request_shutdown);
    connection_->socket().write_if_possible(output_);
}

Task<void> RawSession::flush(std::string_view then) {
    const Socket::Runs runs{output_, then};
    co_await connection_->socket().write(runs);
    output_.clear();
}

void RawSession::request_codec() {
    raw::append_codec_request(output_);
    ++codec_answers_due_;
}

Task<void> RawSession::read_codec_answers() {
    for (; codec_answers_due_ > 0; --codec_answers_due_) {
        const auto answer = co_await read(raw::parse_negotiation);
        if (answer.verdict != Verdict::accepted) throw_protocol_error("a refusal of the standard FlowFile codec");
    }
}

Task<Response> RawSession::read_response() {
    if (codec_answers_due_ > 0) co_await read_codec_answers();
    co_return co_await read(raw::parse_response);
}

Task<Response> RawSession::expect(ResponseCode code, std::optional<ResponseCode> other) {
    auto response = co_await read_response();
    if (response.code == code || response.code == other) co_return response;
    if (response.code == ResponseCode::bad_checksum) throw checksum_mismatch(peer());
    // Where NiFi would hang or close, our own server says why.
    if (is_port_refusal(response.code)) throw port_refusal(response, port_, peer(), "this client");
    if (response.code == ResponseCode::cancel_transaction || response.code == ResponseCode::abort) {
        throw Error{ErrorCode::server_error, peer() + " ended the transaction: " + in_quotes(response.message) + "."};
    }
    throw_protocol_error("the response code " + std::to_string(static_cast<int>(response.code)) + " out of turn");
}

Task<std::vector<ListedPeer>> RawSession::list_peers() {
    enter_transaction();
    raw::append_utf(output_, raw::request_peers);
    co_await flush();
    auto peers = co_await read(raw::parse_peers);
    leave_transaction();
    co_return peers;
}

}  // namespace s2s::core
