#include "http/agent.hpp"

#include "http/refusals.hpp"

namespace s2s::core {
namespace {

Request signed_with(Request request, const std::string& token) {
    request.headers += "x-nifi-site-to-site-protocol-version: 1\r\n";
    if (!token.empty()) request.headers += "Authorization: Bearer " + token + "\r\n";
    return request;
}

}  // namespace

Agent::Agent(std::shared_ptr<Dialer> dialer)
    : dialer_{std::move(dialer)}, courier_{dialer_}, login_{dialer_->options(), courier_} {}

Task<Reply> Agent::call(Request request, unsigned* sent) {
    for (bool renewed = false;; renewed = true) {
        const auto token = co_await login_.token_for(request.endpoint);
        const auto signed_request = signed_with(request, token);
        auto reply = co_await courier_.call(signed_request, sent);
        if (reply.status != 401 || renewed || !login_.refused(request.endpoint, token)) co_return reply;
    }
}

Task<std::string> Agent::get(Endpoint endpoint, std::string path) {
    const Request request{"GET", endpoint, path, "Accept: application/json\r\n"};
    auto reply = co_await call(request);
    if (reply.status != 200 || is_web_page(reply)) throw explain(reply, endpoint);
    co_return std::move(reply.body);
}

Task<Agent::Transfer> Agent::open(Request request) {
    Transfer transfer;
    transfer.token = co_await login_.token_for(request.endpoint);
    transfer.exchange = co_await courier_.open(request.endpoint, false);
    transfer.head = courier_.format(signed_with(std::move(request), transfer.token));
    co_return transfer;
}

bool Agent::token_refused(const Endpoint& endpoint, const Transfer& transfer) {
    return login_.refused(endpoint, transfer.token);
}

Error Agent::explain(const Reply& reply, const Endpoint& endpoint, const Port* port) const {
    return explain_refusal(reply, {endpoint, dialer_->options(), dialer_->identity(), port});
}

}  // namespace s2s::core
