#include "client/directory.hpp"

#include "client/failures.hpp"
#include "client/port_lookup.hpp"
#include "exchange/raw_session.hpp"
#include "wire/json.hpp"

#include <algorithm>

namespace s2s::core {
namespace {

using namespace std::chrono_literals;

constexpr Duration description_lifetime = 60s;
constexpr Duration cluster_lifetime = 10s;
constexpr Duration lone_node_lifetime = 30s;
constexpr Duration doubted_lifetime = 1s;

/// Beyond the URLs, so that a large cluster which is down does not take minutes to say so.
constexpr std::size_t most_nodes_to_ask = 8;

void add_once(std::vector<Endpoint>& endpoints, const Endpoint& endpoint) {
    if (std::ranges::find(endpoints, endpoint) == endpoints.end()) endpoints.push_back(endpoint);
}

void add_nodes(std::vector<Endpoint>& endpoints, Nodes nodes) {
    std::ranges::stable_sort(nodes, {}, [](const auto& node) { return node->failures; });
    nodes.resize(std::min(nodes.size(), most_nodes_to_ask));
    for (const auto& node : nodes) add_once(endpoints, node->endpoint);
}

}  // namespace

bool Directory::Freshness::due(Duration lifetime) noexcept {
    const auto now = Clock::now();
    if (now < asked + (doubted ? doubted_lifetime : lifetime)) return false;
    asked = now;
    doubted = false;
    return true;
}

Directory::Directory(std::shared_ptr<Agent> agent, Log log)
    : agent_{std::move(agent)}, options_{agent_->dialer()->options()}, log_{std::move(log)}, addressing_{options_} {}

const Nodes& Directory::known_nodes(Transport transport) const noexcept {
    return transport == Transport::raw ? raw_.nodes : http_.nodes;
}

void Directory::doubt() noexcept {
    description_freshness_.doubted = http_.freshness.doubted = raw_.freshness.doubted = true;
}

Task<void> Directory::describe(bool afresh) {
    const bool due = description_freshness_.due(description_lifetime);
    if (afresh || !description_) {
        co_await description_freshness_.asking.join(fetch_description());
    } else if (due) {
        description_freshness_.asking.start(fetch_description());
    }
}

Task<Port> Directory::find_port(std::string name, PortType type, bool afresh) {
    afresh = afresh || !description_ || port_called(*description_, name, type) == nullptr;
    co_await describe(afresh);
    const auto* port = port_called(*description_, name, type);
    if (port == nullptr) throw unknown_port(*description_, name, type, agent_->dialer()->identity());
    co_return *port;
}

Task<Nodes> Directory::nodes(Transport transport, bool afresh) {
    auto& roster = roster_of(transport);
    const bool due = roster.freshness.due(roster.is_cluster ? cluster_lifetime : lone_node_lifetime);
    if (!options_.discover_peers) {
        if (due || roster.nodes.empty()) adopt_urls(transport);
    } else if (afresh || roster.nodes.empty()) {
        co_await roster.freshness.asking.join(fetch_nodes(transport));
    } else if (due) {
        roster.freshness.asking.start(fetch_nodes(transport));
    }
    // Only HTTP describes the site, so a RAW client must know those listeners too if it is to outlive its seed.
    if (raw_.is_cluster && description_->http_enabled && http_.freshness.due(description_lifetime)) {
        http_.freshness.asking.start(fetch_nodes(Transport::http));
    }
    co_return roster.nodes;
}

std::vector<Endpoint> Directory::http_endpoints() const {
    std::vector<Endpoint> endpoints;
    if (last_to_answer_) endpoints.push_back(*last_to_answer_);
    for (const auto& url : addressing_.urls()) add_once(endpoints, url);
    add_nodes(endpoints, http_.nodes);
    return endpoints;
}

Task<void> Directory::fetch_description() {
    std::optional<Error> failure;
    for (const auto& endpoint : http_endpoints()) {
        auto text = co_await attempt(agent_->get(endpoint, "/site-to-site"));
        if (text) {
            description_ = json::parse_description(text.value());
            last_to_answer_ = endpoint;
            co_return;
        }
        keep_most_telling(failure, text.error());
    }
    throw Error{*failure};
}

Task<std::vector<Endpoint>> Directory::whom_to_ask(Transport transport) {
    if (transport == Transport::http) co_return http_endpoints();
    std::vector<Endpoint> endpoints;
    if (raw_.is_cluster) add_nodes(endpoints, raw_.nodes);
    if (!description_->raw_port) co_return endpoints;
    if (!options_.address_map.empty() && description_->http_enabled) {
        // The map speaks of the names that NiFi advertises, and so far only HTTP can tell those.
        if (http_.nodes.empty()) co_await attempt(http_.freshness.asking.join(fetch_nodes(Transport::http)));
        for (const auto& node : http_.nodes) {
            const ListedPeer guess{{node->listed.address.host, *description_->raw_port}, description_->secure};
            if (addressing_.is_mapped(guess.address)) add_once(endpoints, addressing_.endpoint_of(guess));
        }
    }
    add_once(endpoints, addressing_.raw_beside(*last_to_answer_, *description_));
    for (const auto& url : addressing_.urls()) add_once(endpoints, addressing_.raw_beside(url, *description_));
    co_return endpoints;
}

Task<std::vector<ListedPeer>> Directory::ask_for_peers(Transport transport, Endpoint endpoint) {
    if (transport == Transport::http) {
        const auto text = co_await agent_->get(endpoint, "/site-to-site/peers");
        co_return json::parse_peers(text);
    }
    const LinkSpec spec{agent_, transport, endpoint, {}, {.timeout = options_.timeout}};
    const auto session = co_await RawSession::open(spec);
    co_return co_await session->list_peers();
}

Task<void> Directory::fetch_nodes(Transport transport) {
    const auto endpoints = co_await whom_to_ask(transport);
    std::optional<Error> failure;
    std::optional<Answer> best;
    for (const auto& endpoint : endpoints) {
        auto peers = co_await attempt(ask_for_peers(transport, endpoint));
        if (!peers) {
            keep_most_telling(failure, peers.error());
        } else if (peers.value().size() > (best ? best->peers.size() : 0)) {
            best = Answer{endpoint, std::move(peers.value())};
        }
        // A node that is cut off from its cluster lists itself alone, so another may know better.
        if (best && (best->peers.size() > 1 || !roster_of(transport).is_cluster)) break;
    }
    if (!best) {
        throw failure.value_or(Error{ErrorCode::unreachable, "NiFi lists no node that offers " +
                                                                 std::string{to_string(transport)} +
                                                                 ". Its cluster may still be forming."});
    }
    adopt(transport, *best);
}

std::shared_ptr<Node> Directory::node_for(Transport transport, const ListedPeer& peer) {
    const auto& known = roster_of(transport).nodes;
    const auto found = std::ranges::find(known, peer.address, [](const auto& node) { return node->listed.address; });
    auto node = found != known.end() ? *found : std::make_shared<Node>(transport, options_.max_raw_pulls);
    node->listed = peer;
    return node;
}

void Directory::adopt(Transport transport, const Answer& answer) {
    Nodes nodes;
    std::string names;
    for (const auto& peer : answer.peers) {
        const auto& node = nodes.emplace_back(node_for(transport, peer));
        const bool mapped = addressing_.is_mapped(peer.address);
        // A lone node is evidently reachable where it answered, whatever it calls itself.
        const bool lone = answer.peers.size() == 1 && !mapped;
        node->endpoint = lone ? answer.from : addressing_.endpoint_of(peer);
        node->given_by_user = lone || mapped;
        names += (names.empty() ? "" : ", ") + node->endpoint.dial.text();
    }
    auto& roster = roster_of(transport);
    if (!std::ranges::is_permutation(nodes, roster.nodes)) {
        log_(roster.nodes.empty() ? LogLevel::debug : LogLevel::info,
             "NiFi's nodes for " + std::string{to_string(transport)} + " are " + names + ".");
    }
    roster.is_cluster = roster.is_cluster || nodes.size() > 1;
    roster.nodes = std::move(nodes);
}

void Directory::adopt_urls(Transport transport) {
    Nodes nodes;
    for (const auto& url : addressing_.urls()) {
        const auto endpoint = transport == Transport::raw ? addressing_.raw_beside(url, *description_) : url;
        const auto& node = nodes.emplace_back(node_for(transport, {endpoint.dial, endpoint.secure}));
        node->endpoint = endpoint;
        node->given_by_user = true;
    }
    roster_of(transport).nodes = std::move(nodes);
}

}  // namespace s2s::core
