#pragma once

#include "exchange/links.hpp"
#include "wire/raw.hpp"

namespace s2s::core {

/// A RAW connection whose handshake NiFi has accepted.
class RawSession {
public:
    /// With no port in the spec, it serves only to ask for peers.
    static Task<std::unique_ptr<RawSession>> open(LinkSpec spec);

    explicit RawSession(std::unique_ptr<Connection> connection) noexcept : connection_{std::move(connection)} {}
    RawSession(const RawSession&) = delete;
    RawSession& operator=(const RawSession&) = delete;
    ~RawSession();

    /// Gathers what the next `flush` sends.
    [[nodiscard]] std::string& output() noexcept { return output_; }
    Task<void> flush(std::string_view then = {});

    /// Its answer is read on the way to the next response.
    void request_codec();
    Task<void> read_codec_answers();

    Task<Response> read_response();

    /// Throws unless the response has one of the codes.
    Task<Response> expect(ResponseCode code, std::optional<ResponseCode> other = {});

    Task<std::vector<ListedPeer>> list_peers();

    /// Between these two the stream is not at a request, so it can be neither used again nor closed politely.
    void enter_transaction() noexcept { ++open_transactions_; }
    void leave_transaction() noexcept { --open_transactions_; }
    [[nodiscard]] bool usable() const { return open_transactions_ == 0 && connection_->usable(); }

    [[nodiscard]] Connection& connection() const noexcept { return *connection_; }
    [[nodiscard]] const std::string& peer() const noexcept { return connection_->socket().peer(); }

private:
    template <class Message>
    Task<Message> read(Message (*parse)(Cursor&));
    Task<raw::Negotiation> propose(std::int32_t version, const LinkSpec& spec);

    std::unique_ptr<Connection> connection_;
    Port port_;
    std::string output_;
    unsigned open_transactions_ = 0;
    unsigned codec_answers_due_ = 0;
};

}  // namespace s2s::core
