#include "wire/json.hpp"

#include <s2s/core/text.hpp>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include <algorithm>
#include <limits>

namespace s2s::core::json {
namespace {

using Value = boost::json::value;

/// Null, if the text is not JSON.
Value parse(std::string_view text) {
    boost::system::error_code ignored;
    return boost::json::parse(text, ignored);
}

const Value& field(const Value& object, std::string_view name) {
    static const Value missing;
    const auto* found = object.is_object() ? object.get_object().if_contains(name) : nullptr;
    return found != nullptr ? *found : missing;
}

std::string text_of(const Value& value) {
    return value.is_string() ? std::string{value.get_string().subview()} : std::string{};
}

std::int64_t number_of(const Value& value) {
    return value.is_int64() ? value.get_int64() : 0;
}

bool is_true(const Value& value) {
    return value.is_bool() && value.get_bool();
}

void add_ports(const Value& list, PortType type, std::vector<Port>& ports) {
    if (!list.is_array()) return;
    for (const auto& port : list.get_array()) {
        ports.push_back(
            {text_of(field(port, "id")), text_of(field(port, "name")), type, text_of(field(port, "state"))});
        if (!is_plain_id(ports.back().id)) throw_protocol_error("the port id " + in_quotes(ports.back().id));
    }
}

}  // namespace

SiteDescription parse_description(std::string_view text) {
    const auto root = parse(text);
    const auto& site = field(root, "controller");
    if (!site.is_object()) throw_protocol_error("something other than a site description");
    SiteDescription description{.http_enabled = number_of(field(site, "remoteSiteHttpListeningPort")) > 0,
                                .secure = is_true(field(site, "siteToSiteSecure"))};
    const auto raw_port = number_of(field(site, "remoteSiteListeningPort"));
    if (raw_port > 0 && raw_port <= std::numeric_limits<std::uint16_t>::max()) {
        description.raw_port = static_cast<std::uint16_t>(raw_port);
    }
    add_ports(field(site, "inputPorts"), PortType::input, description.ports);
    add_ports(field(site, "outputPorts"), PortType::output, description.ports);
    std::ranges::sort(description.ports, {}, [](const Port& port) { return std::tie(port.type, port.name, port.id); });
    return description;
}

std::vector<ListedPeer> parse_peers(std::string_view text) {
    const auto root = parse(text);
    const auto* list = field(root, "peers").if_array();
    if (list == nullptr || list->size() > max_peers) throw_protocol_error("something other than a peer list");
    std::vector<ListedPeer> peers;
    for (const auto& peer : *list) {
        peers.push_back(checked_peer(text_of(field(peer, "hostname")), number_of(field(peer, "port")),
                                     is_true(field(peer, "secure")), number_of(field(peer, "flowFileCount"))));
    }
    return peers;
}

std::optional<Response> parse_result(std::string_view text) {
    const auto root = parse(text);
    const auto code = number_of(field(root, "responseCode"));
    if (code < 1 || code > std::numeric_limits<std::uint8_t>::max()) return std::nullopt;
    return Response{static_cast<ResponseCode>(code), text_of(field(root, "message"))};
}

std::optional<std::string> parse_identity(std::string_view text) {
    auto identity = text_of(field(parse(text), "identity"));
    if (identity.empty()) return std::nullopt;
    return identity;
}

std::optional<std::string> parse_parent_group(std::string_view text) {
    const auto root = parse(text);
    auto group = text_of(field(field(root, "component"), "parentGroupId"));
    if (!is_plain_id(group)) return std::nullopt;
    return group;
}

std::vector<Queue> parse_queues_into(std::string_view text, std::string_view port_id) {
    const auto root = parse(text);
    const auto* connections = field(root, "connections").if_array();
    std::vector<Queue> queues;
    if (connections == nullptr) return queues;
    for (const auto& connection : *connections) {
        if (text_of(field(connection, "destinationId")) != port_id) continue;
        const auto& component = field(connection, "component");
        const auto strategy = text_of(field(component, "loadBalanceStrategy"));
        const auto* prioritizers = field(component, "prioritizers").if_array();
        queues.push_back({component.is_object(), !strategy.empty() && strategy != "DO_NOT_LOAD_BALANCE",
                          prioritizers != nullptr && !prioritizers->empty() &&
                              text_of(prioritizers->front()).ends_with(".FirstInFirstOutPrioritizer")});
    }
    return queues;
}

std::string write_description(const SiteDescription& description, std::uint16_t http_port) {
    boost::json::array inputs;
    boost::json::array outputs;
    for (const auto& port : description.ports) {
        (port.type == PortType::input ? inputs : outputs)
            .push_back({{"id", port.id}, {"name", port.name}, {"comments", ""}, {"state", port.state}});
    }
    boost::json::object site{{"name", "s2s"},
                             {"comments", ""},
                             {"remoteSiteHttpListeningPort", http_port},
                             {"siteToSiteSecure", description.secure},
                             {"inputPortCount", inputs.size()},
                             {"outputPortCount", outputs.size()}};
    site["inputPorts"] = std::move(inputs);
    site["outputPorts"] = std::move(outputs);
    if (description.raw_port) site["remoteSiteListeningPort"] = *description.raw_port;
    return serialize(boost::json::object{{"controller", std::move(site)}});
}

std::string write_peers(const std::vector<ListedPeer>& peers) {
    boost::json::array list;
    for (const auto& [address, secure, queued] : peers) {
        list.push_back(
            {{"hostname", address.host}, {"port", address.port}, {"secure", secure}, {"flowFileCount", queued}});
    }
    boost::json::object root;
    root["peers"] = std::move(list);
    return serialize(root);
}

std::string write_result(const Response& response, std::size_t flow_files) {
    // A client of NiFi 1 takes a result with any other field for a failure.
    return serialize(boost::json::object{{"flowFileSent", flow_files},
                                         {"responseCode", static_cast<int>(response.code)},
                                         {"message", response.message}});
}

std::string write_identity(std::string_view identity) {
    return serialize(boost::json::object{{"identity", identity}});
}

}  // namespace s2s::core::json
