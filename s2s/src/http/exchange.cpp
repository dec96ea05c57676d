#include "http/exchange.hpp"

#include <s2s/core/units.hpp>

#include "wire/messages.hpp"

namespace s2s::core {
namespace {

/// Enough for the description of a site with some 50,000 ports.
constexpr std::size_t longest_reply = 8U << 20U;

constexpr std::string_view tls_alert = "\x15\x03";

}  // namespace

Task<void> read_response_head(Connection& connection, ResponseParser& parser) {
    const auto deadline = connection.socket().deadline();
    while (!parser.has_head()) {
        if (connection.input().starts_with(tls_alert)) {
            throw Error{ErrorCode::tls_error, connection.socket().peer() + " speaks TLS. Write https in the URL."};
        }
        parser.read(connection.input());
        if (!parser.has_head()) co_await connection.require_more(deadline);
    }
}

HttpExchange::HttpExchange(std::unique_ptr<Connection> connection, Home home, bool reused)
    : connection_{std::move(connection)}, home_{std::move(home)}, reused_{reused} {}

Task<void> HttpExchange::write(Socket::Runs runs, bool ends_request) {
    co_await connection_->socket().write(runs);
    request_ended_ = ends_request;
}

Task<unsigned> HttpExchange::read_head() {
    if (!parser_.has_head()) co_await read_response_head(*connection_, parser_);
    co_return parser_.status();
}

Task<std::string_view> HttpExchange::read_content() {
    return read_content(connection_ ? connection_->socket().deadline() : Time{});
}

Task<std::string_view> HttpExchange::read_content(Time deadline) {
    while (!parser_.done()) {
        auto& input = connection_->input();
        const auto unread = input.size();
        const auto content = parser_.read(input);
        if (!content.empty()) co_return content;
        if (input.size() < unread) continue;
        const bool open = co_await connection_->fill(deadline);
        if (!open && !parser_.read_end()) throw connection_->socket().closed();
    }
    if (connection_ && home_.pool != nullptr && request_ended_ && parser_.keep_alive()) {
        home_.pool->put(home_.key, std::move(connection_));
    }
    co_return std::string_view{};
}

Task<Reply> HttpExchange::read_reply() {
    Reply reply;
    reply.status = co_await read_head();
    reply.location = parser_.header("Location");
    reply.transaction_ttl = parser_.header("x-nifi-site-to-site-server-transaction-ttl");
    const auto deadline = connection_ ? connection_->socket().deadline() : Time{};
    while (true) {
        const auto content = co_await read_content(deadline);
        if (content.empty()) co_return reply;
        if (reply.body.size() + content.size() > longest_reply) {
            throw_protocol_error("an answer of over " + format_size(longest_reply));
        }
        reply.body += content;
    }
}

}  // namespace s2s::core
