#include "parsers.hpp"
#include "trips.hpp"
#include "wire/http_parser.hpp"
#include "wire/json.hpp"
#include "wire/raw.hpp"

#include <algorithm>

namespace s2s::test {
namespace {

using namespace core;

bool check_packets(std::string_view bytes) {
    bool good = false;
    for (const bool compression : {false, true}) {
        const auto read = [&](std::size_t step) {
            return unless_refused([&] { return read_packets(bytes, step, compression); }).value_or(std::nullopt);
        };
        const auto flow_files = read(bytes.size());
        require(read(3) == flow_files, "packets read the same wherever they are cut");
        if (!flow_files || flow_files->empty()) continue;
        good = true;
        require(read_packets(write_packets(*flow_files, compression), SIZE_MAX / 2, compression) == flow_files,
                "packets that were read can be passed on");
    }
    return good;
}

void check_peers(const std::vector<ListedPeer>& peers) {
    require(peers.size() <= max_peers, "a list of peers is bounded");
    for (const auto& peer : peers) require(is_host(peer.address.host), "a peer's name is safe in a request");
}

template <class Parse>
bool parses_whole(std::string_view bytes, Parse parse) {
    Cursor cursor{bytes};
    if (!unless_refused([&] { return parse(cursor); }) || cursor.starved()) return false;
    require(cursor.position() > 0 && cursor.position() <= bytes.size(), "a message lies within its bytes");
    Cursor short_of_one{bytes.substr(0, cursor.position() - 1)};
    require(unless_refused([&] { return parse(short_of_one); }) && short_of_one.starved(),
            "a message that is not all there is waited for");
    return cursor.position() == bytes.size();
}

bool check_raw(std::string_view bytes) {
    const auto peers = [](Cursor& cursor) {
        const auto listed = raw::parse_peers(cursor);
        if (!cursor.starved()) check_peers(listed);
        return listed.size();
    };
    const std::array whole{parses_whole(bytes, raw::parse_proposal), parses_whole(bytes, raw::parse_greeting),
                           parses_whole(bytes, raw::parse_request),  parses_whole(bytes, raw::parse_negotiation),
                           parses_whole(bytes, raw::parse_response), parses_whole(bytes, peers)};
    return std::ranges::count(whole, true) > 0;
}

std::vector<std::string> raw_samples() {
    std::vector<std::string> samples(5);
    raw::append_opening(samples[0], 6, {"id", "nifi://a:1", "port", {true, std::chrono::seconds{30}, BatchLimits{}}});
    samples[0].erase(0, raw::magic.size() + 2 + raw::protocol_name.size() + 4);
    raw::append_utf(samples[1], raw::request_pull);
    raw::append_negotiation(samples[2], {raw::Negotiation::Verdict::other_version, 5});
    raw::append_response(samples[3], ResponseCode::confirm_transaction, "625414464");
    raw::append_peers(samples[4], {{{"nifi-1", 10000}, true, 7}, {{"::1", 1}}});
    return samples;
}

/// The body of the first message, if it ends. More bytes come `step` at a time, as the parser needs them.
template <class HttpParser>
std::optional<std::string> body_of(std::string_view bytes, std::size_t step) {
    HttpParser parser;
    std::string body;
    std::size_t used = 0;
    for (std::size_t arrived = 0; !parser.done();) {
        auto input = bytes.substr(used, arrived - used);
        if (!input.empty()) body += parser.read(input);
        if (std::exchange(used, arrived - input.size()) != arrived - input.size()) continue;
        if (arrived == bytes.size()) return std::nullopt;
        arrived = std::min(arrived + step, bytes.size());
    }
    return body;
}

template <class HttpParser>
bool is_message(std::string_view bytes) {
    const auto at_once = unless_refused([&] { return body_of<HttpParser>(bytes, bytes.size()); });
    const auto slowly = unless_refused([&] { return body_of<HttpParser>(bytes, 7); });
    if (!at_once || !slowly) return false;
    require(*at_once == *slowly, "a body is the same wherever it is cut");
    return at_once->has_value();
}

bool check_http(std::string_view bytes) {
    const bool request = is_message<RequestParser>(bytes);
    return is_message<ResponseParser>(bytes) || request;
}

bool check_json(std::string_view text) {
    const auto site = unless_refused([&] { return json::parse_description(text); });
    for (const auto& port : site.value_or(SiteDescription{}).ports) {
        require(is_plain_id(port.id), "a port's id is safe in a request");
    }
    const auto peers = unless_refused([&] { return json::parse_peers(text); });
    if (peers) check_peers(*peers);
    const auto group = json::parse_parent_group(text);
    require(!group || is_plain_id(*group), "a group's id is safe in a request");
    const std::array others{json::parse_result(text).has_value(), json::parse_identity(text).has_value(),
                            !json::parse_queues_into(text, "p").empty()};
    return site || peers || group || std::ranges::count(others, true) > 0;
}

}  // namespace

std::vector<Parser> wire_parsers() {
    const Batch batch{{{{"uuid", "1"}, {"é", ""}}, "content"}, {}, {{{"a", "b"}}, std::string(300, 'x')}};
    const SiteDescription site{10000, true, true, {{.id = "a-1", .name = "In"}}};
    return {
        {"packets", check_packets, {write_packets(batch, false), write_packets(batch, true)}},
        {"raw", check_raw, raw_samples()},
        {"http",
         check_http,
         {"HTTP/1.1 202 Accepted\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n1;x=y\r\nc\r\n0\r\n\r\n",
          "POST /nifi-api/x?responseCode=12 HTTP/1.1\r\nHost: a\r\nContent-Length: 3\r\n\r\nabc"}},
        {"rest",
         check_json,
         {json::write_description(site, 8443), json::write_peers({{{"nifi-1", 8443}, true, 7}}),
          json::write_result({ResponseCode::bad_checksum, "why"}, 3), json::write_identity("CN=a"),
          R"({"component":{"parentGroupId":"g"}})",
          R"({"connections":[{"destinationId":"p","component":{"loadBalanceStrategy":"X","prioritizers":["a"]}}]})"}},
    };
}

}  // namespace s2s::test
