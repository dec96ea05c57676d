#include <s2s/core/base64.hpp>
#include <s2s/core/text.hpp>
#include <s2s/core/web.hpp>

#include "api/blocking.hpp"
#include "client/site_handle.hpp"
#include "client/site_state.hpp"

#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

namespace s2s::core {
namespace {

std::vector<Endpoint> endpoints_of(const std::string& urls, WebClient::Service service) {
    if (service == WebClient::Service::nifi) return parse_urls(urls);
    std::vector<Endpoint> endpoints;
    for (const auto url : split_list(urls)) {
        auto path = url.substr(std::min(url.find('/', url.find("//") + 2), url.size()));
        if (path.ends_with('/')) path.remove_suffix(1);
        endpoints.emplace_back(parse_urls(url).front()).api_path = path;
    }
    return endpoints;
}

Task<WebReply> ask_in_turn(SiteState& site, WebClient::Service service, Request request) {
    const auto endpoints = endpoints_of(site.options().url, service);
    for (std::size_t index = 0;; ++index) {
        request.endpoint = endpoints[index];
        auto reply = co_await attempt(site.agent->call(request));
        if (!reply && reply.error().code() == ErrorCode::unreachable && index + 1 < endpoints.size()) continue;
        WebReply answer{reply.value().status, std::move(reply.value().body)};
        co_return answer;
    }
}

}  // namespace

WebClient::WebClient(const Context& context, ClientOptions options, Service service)
    : service_{service}, headers_{"Accept: application/json\r\n"} {
    if (service == Service::other && !options.user.empty()) {
        headers_ += "Authorization: Basic " + to_base64(options.user + ':' + options.password) + "\r\n";
        options.user.clear();
        options.password.clear();
    }
    site_ = std::make_shared<SiteHandle>(context, options);
}

void WebClient::call(WebRequest request, Callback<WebReply> done) const {
    Request asked{request.method, {}, request.path, headers_, request.json};
    if (!request.json.empty()) asked.headers += "Content-Type: application/json\r\n";
    site_->run<WebReply>([service = service_, asked](SiteState& site) { return ask_in_turn(site, service, asked); },
                         std::move(done), {});
}

WebReply WebClient::call(WebRequest request) const {
    return wait_for<WebReply>([&](auto done) { call(std::move(request), std::move(done)); });
}

std::string url_encoded(std::string_view text) {
    return boost::urls::encode(text, boost::urls::unreserved_chars);
}

}  // namespace s2s::core
