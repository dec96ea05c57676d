#include "admin/admin.hpp"

#include <s2s/core/text.hpp>

#include <boost/json.hpp>

#include <cmath>
#include <ostream>

namespace s2s::bridge {
namespace {

namespace json = boost::json;
using Row = std::array<std::string, 8>;

std::string fetch_status(const Config& config) {
    if (config.admin.bind.empty()) {
        throw Error{ErrorCode::bad_config, "The config has admin: none, so the bridge cannot be asked. Remove that."};
    }
    const auto url = core::local_url_of(config.admin.bind);
    const core::WebClient client{Context{}, {.url = url}, core::WebClient::Service::other};
    try {
        auto reply = client.call({.path = "/api/status"});
        if (reply.status == 200) return std::move(reply.body);
        throw Error{ErrorCode::server_error, url + " answers " + core::in_quotes(core::trim(reply.body)) + "."};
    } catch (const Error& error) {
        if (error.code() != ErrorCode::unreachable) throw;
        throw Error{error.code(), "No bridge answers at " + url + ". Run this where it runs, or correct admin.bind."};
    }
}

std::string text_of(const json::value& value) {
    if (value.is_null()) return "-";
    return value.is_string() ? core::printable(value.as_string().subview(), 4000) : json::serialize(value);
}

Row row_of(const json::value& route) {
    const auto& rates = route.at("rates").as_array();
    const auto& cause = route.at("cause");
    const auto& flag = route.at("flag");
    const auto state = text_of(route.at("state")) + (flag.is_null() ? "" : "," + text_of(flag));
    return {
        text_of(route.at("name")),
        state,
        text_of(route.at("since")),
        std::to_string(rates.empty() ? 0 : std::lround(rates.back().to_number<double>())),
        text_of(route.at("lag")),
        text_of(route.at("peers")),
        text_of(route.at("dead_letters")),
        cause.is_null() ? text_of(route.at("from")) + " -> " + text_of(route.at("to")) : text_of(cause.at("message"))};
}

void print_table(const json::array& routes, std::ostream& out) {
    std::vector<Row> rows{{"ROUTE", "STATE", "SINCE", "RATE", "LAG", "PEERS", "DEAD", "CAUSE OR PATH"}};
    for (const auto& route : routes) rows.push_back(row_of(route));
    std::array<std::size_t, std::tuple_size_v<Row> - 1> widths{};
    for (const auto& row : rows) {
        for (std::size_t at = 0; at < widths.size(); ++at) widths.at(at) = std::max(widths.at(at), row.at(at).size());
    }
    for (const auto& row : rows) {
        for (std::size_t at = 0; at < widths.size(); ++at) {
            out << row.at(at) << std::string(widths.at(at) + 2 - row.at(at).size(), ' ');
        }
        out << row.back() << '\n';
    }
}

void print_notices(const json::value& status, std::ostream& out) {
    const auto first_line = [](const json::value& lines) {
        const std::string_view text = lines.as_string().subview();
        return core::printable(text.substr(0, text.find('\n')), 4000);
    };
    if (const auto& refused = status.at("refused_reload"); !refused.is_null()) {
        out << "\nThe config on disk is refused, and an older one runs: " << first_line(refused) << '\n';
    }
    for (const auto& feed : status.at("broken_feeds").as_array()) {
        out << (feed.at("runs_on").as_bool() ? "\nA feed runs on as it was: " : "\nA feed does not run: ")
            << first_line(feed.at("faults")) << '\n';
    }
}

}  // namespace

bool print_status(const Config& config, bool as_json, std::ostream& out) {
    const auto body = fetch_status(config);
    json::error_code malformed;
    const auto status = json::parse(body, malformed);
    const auto* name = status.is_object() ? status.as_object().if_contains("name") : nullptr;
    if (name == nullptr || text_of(*name) != config.name) {
        throw Error{ErrorCode::protocol_error, "What answers at " + core::local_url_of(config.admin.bind) +
                                                   " is not the bridge " + core::in_quotes(config.name) +
                                                   ". Give each bridge on a host its own admin.bind."};
    }
    const auto& routes = status.at("routes").as_array();
    if (as_json) {
        out << body << '\n';
    } else {
        print_table(routes, out);
        print_notices(status, out);
    }
    return status.at("refused_reload").is_null() && status.at("broken_feeds").as_array().empty() &&
           std::ranges::none_of(routes, [](const json::value& route) { return route.at("troubled").as_bool(); });
}

}  // namespace s2s::bridge
