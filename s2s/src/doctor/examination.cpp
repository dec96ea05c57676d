#include "doctor/examination.hpp"

#include <s2s/core/text.hpp>

#include "client/port_lookup.hpp"
#include "exchange/http_transaction.hpp"
#include "exchange/raw_session.hpp"
#include "net/certificate.hpp"
#include "wire/json.hpp"
#include "wire/port_refusal.hpp"

#include <algorithm>

namespace s2s::core {
namespace {

constexpr long days_to_warn_of_expiry = 14;

std::string check_for(const Error& error, const std::string& otherwise) {
    switch (error.code()) {
        case ErrorCode::tls_error: return "tls";
        case ErrorCode::login_failed: return "login";
        case ErrorCode::forbidden: return "access";
        default: return otherwise;
    }
}

std::string counted(std::size_t count, const std::string& noun) {
    return std::to_string(count) + ' ' + noun + (count == 1 ? "" : "s");
}

}  // namespace

Task<std::vector<Finding>> Examination::run(SiteState& site, std::vector<WantedPort> wanted) {
    Examination examination{site};
    co_await examination.walk(wanted);
    co_return std::move(examination.findings_);
}

void Examination::ok(std::string check, std::string message) {
    findings_.push_back({Level::ok, std::move(check), std::move(message)});
}

void Examination::add(Level level, std::string check, const Error& error) {
    findings_.push_back({level, std::move(check), error.what(), error.code()});
}

void Examination::soften_from(std::size_t first) {
    for (auto& finding : std::span{findings_}.subspan(first)) finding.level = std::min(finding.level, Level::warning);
}

Task<void> Examination::walk(const std::vector<WantedPort>& wanted) {
    const bool reached = co_await check_urls();
    if (!reached) co_return;
    const bool described = co_await check_site();
    if (!described) co_return;
    const auto nodes = co_await check_transport();
    co_await check_ports(wanted, nodes);
}

Task<bool> Examination::check_urls() {
    bool any = false;
    for (const auto& url : directory_.addressing().urls()) {
        const bool reached = co_await check_way_to(url);
        any = any || reached;
    }
    if (any) soften_from(0);
    co_return any;
}

Task<bool> Examination::check_way_to(Endpoint endpoint) {
    auto& courier = site_.agent->courier();
    const auto first_hop = courier.proxy() ? courier.proxy()->address : endpoint.dial;
    std::string check = "name";
    try {
        const auto addresses = co_await resolve(first_hop.host, first_hop.port, site_.options().connect_timeout);
        if (!first_hop.is_ip()) ok(check, first_hop.host + " is " + addresses.at(0).text + ".");

        check = courier.proxy() ? "proxy" : "tcp";
        const auto connection = co_await courier.reach(endpoint);
        ok(check, first_hop.text() + " accepts connections.");
        if (!endpoint.secure) co_return true;

        check = "tls";
        co_await connection->socket().start_tls(site_.agent->dialer()->tls(), endpoint.name, endpoint.dial.text());
        const auto leaf = presented_chain(*connection->socket().tls()).at(0);
        ok(check, endpoint.dial.text() + " is " + leaf.subject + ", trusted for " + endpoint.name.host + ".");
        check_expiry(check, "The certificate of " + endpoint.dial.text(), leaf);
        co_return true;
    } catch (const Error& error) {
        add(Level::failed, check, error);
    }
    co_return false;
}

void Examination::check_expiry(const std::string& check, const std::string& whose, const Certificate& certificate) {
    if (certificate.days_left >= days_to_warn_of_expiry) return;
    const bool expired = certificate.days_left < 0;
    add(expired ? Level::failed : Level::warning, check,
        {ErrorCode::tls_error,
         whose + (expired ? " expired on " : " expires on ") + certificate.not_after + ". Renew it."});
}

Task<bool> Examination::check_site() {
    auto& dialer = *site_.agent->dialer();
    const auto& url = directory_.addressing().urls().front();
    if (const auto own = url.secure ? dialer.tls().identity() : std::nullopt) {
        ok("identity", "Our certificate says " + in_quotes(own->subject) +
                           ". NiFi's user must be spelled so, after any nifi.security.identity.mapping rules.");
        check_expiry("identity", "Our certificate", *own);
    }
    const auto described = co_await attempt(directory_.describe(true));
    if (!described) {
        add(Level::failed, check_for(described.error(), "site"), described.error());
        co_return false;
    }
    if (url.secure) {
        // This takes a policy that Site-to-Site does not need, so a refusal is no fault.
        auto user = co_await attempt(site_.agent->get(url, "/flow/current-user"));
        const auto identity = user ? json::parse_identity(user.value()) : std::nullopt;
        ok("identity", "NiFi lets us in as " + (identity ? in_quotes(*identity) : dialer.identity()) + ".");
    }
    ok("site", "NiFi lists " + counted(directory_.known_description().ports.size(), "port") + ".");
    co_return true;
}

Task<Nodes> Examination::check_transport() {
    const bool automatic = site_.options().transport == Transport::automatic;
    const bool raw_suits = automatic && !site_.router.why_not_raw(false);
    auto listed = co_await attempt(site_.router.nodes(false, true));
    if (!listed) {
        add(Level::failed, check_for(listed.error(), "transport"), listed.error());
        co_return Nodes{};
    }
    const auto transport = listed.value().front()->transport;
    const auto reason = automatic ? site_.router.why_not_raw(false) : std::nullopt;
    findings_.push_back({raw_suits && reason ? Level::warning : Level::ok, "transport",
                         (transport == Transport::raw ? "RAW." : "HTTP.") + (reason ? ' ' + *reason : "")});

    const auto first = findings_.size();
    auto working = co_await check_peers(listed.value());
    if (!working.empty() || !automatic || transport != Transport::raw) co_return working;
    listed = co_await attempt(directory_.nodes(Transport::http));
    if (!listed) co_return working;
    soften_from(first);
    findings_.push_back({Level::warning, "transport", "HTTP, as no node can be reached over RAW."});
    co_return co_await check_peers(listed.value());
}

Task<Nodes> Examination::check_peers(Nodes nodes) {
    Nodes working;
    for (const auto& node : nodes) {
        const Target target{node};
        const auto greeted = co_await attempt(greet(target));
        if (!greeted) {
            add(Level::failed, "peer", with_address_advice(greeted.error(), *node));
            continue;
        }
        const auto advertised = node->listed.address.text();
        const auto dialled = node->endpoint.dial.text();
        ok("peer", advertised + " answers" + (dialled == advertised ? "" : " at " + dialled) + ".");
        working.push_back(node);
    }
    co_return working;
}

/// As far as a transfer would go before its first byte of data.
Task<void> Examination::greet(Target target) {
    const auto spec = std::make_shared<const LinkSpec>(site_.link_spec(target));
    if (spec->transport == Transport::raw) {
        co_await RawSession::open(*spec);
    } else if (target.port.id.empty()) {
        co_await site_.agent->get(spec->endpoint, "/site-to-site");
    } else {
        co_await HttpTransaction::create(spec);
    }
}

Task<void> Examination::check_ports(const std::vector<WantedPort>& wanted, Nodes nodes) {
    const auto site = directory_.known_description();
    if (wanted.empty() && site.ports.empty()) {
        const auto hidden = site.secure ? ' ' + hidden_without_policy({}) : "";
        findings_.push_back({Level::warning, "port",
                             "There is no port to use. Add one that allows remote connections." + hidden,
                             ErrorCode::unknown_port});
    }
    if (wanted.empty()) {
        for (const auto& port : site.ports) co_await check_port(port, nodes, Level::warning);
    }
    for (const auto& [name, type, exactly_once] : wanted) {
        const auto* input = type == PortType::output ? nullptr : port_called(site, name, PortType::input);
        const auto* output = type == PortType::input ? nullptr : port_called(site, name, PortType::output);
        if (input != nullptr) co_await check_port(*input, nodes, Level::failed);
        if (output != nullptr) co_await check_port(*output, nodes, Level::failed);
        if (output != nullptr && exactly_once) co_await check_queues_into(*output);
        if (input == nullptr && output == nullptr) {
            add(Level::failed, "port", unknown_port(site, name, type, site_.agent->dialer()->identity()));
        }
    }
}

Task<void> Examination::check_port(Port port, Nodes nodes, Level if_refused) {
    const auto before = findings_.size();
    for (const auto& node : nodes) {
        const Target target{node, port};
        const auto greeted = co_await attempt(greet(target));
        if (!greeted) add(if_refused, "port", greeted.error());
    }
    if (findings_.size() == before && !nodes.empty()) {
        ok("port", "The " + describe(port) + " is ready on " + counted(nodes.size(), "node") + ".");
    }
}

Task<void> Examination::check_queues_into(Port port) {
    std::vector<json::Queue> queues;
    for (const auto& url : directory_.addressing().urls()) {
        const auto port_path = "/output-ports/" + port.id;
        auto described = co_await attempt(site_.agent->get(url, port_path));
        const auto group = described ? json::parse_parent_group(described.value()) : std::nullopt;
        if (!group) continue;
        const auto group_path = "/process-groups/" + *group + "/connections";
        auto listed = co_await attempt(site_.agent->get(url, group_path));
        if (listed) queues = json::parse_queues_into(listed.value(), port.id);
        if (listed) break;
    }
    const auto into = "connection into the " + describe(port);
    const auto warn = [&](std::string message) { findings_.push_back({Level::warning, "flow", std::move(message)}); };
    if (queues.empty() || !std::ranges::all_of(queues, &json::Queue::readable)) {
        warn("NiFi does not show each " + into + ". Check by hand that none is load balanced.");
        co_return;
    }
    const auto before = findings_.size();
    if (std::ranges::any_of(queues, &json::Queue::balanced)) {
        warn("A " + into + " is load balanced. A FlowFile that changes node gets a new uuid, so exactly-once can " +
             "repeat it. Balance an earlier connection instead.");
    }
    if (!std::ranges::all_of(queues, &json::Queue::first_in_first_out)) {
        warn("A " + into + " keeps no order. If order matters, give it the FirstInFirstOutPrioritizer.");
    }
    if (findings_.size() == before) ok("flow", "Each " + into + " is first in, first out, and not load balanced.");
}

}  // namespace s2s::core
