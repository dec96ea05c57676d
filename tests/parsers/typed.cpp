#include <s2s/core/text.hpp>
#include <s2s/core/units.hpp>
#include <s2s/stream/template.hpp>

#include "config/load.hpp"
#include "parsers.hpp"
#include "server/identities.hpp"
#include "server/uuid.hpp"
#include "settings/address.hpp"
#include "trips.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>

namespace s2s::test {
namespace {

using namespace core;

template <class Parse, class Format>
bool is_quantity(std::string_view text, Parse parse, Format format) {
    const auto value = unless_refused([&] { return parse(text); });
    require(!value || parse(format(*value)) == *value, "a quantity is shown as it can be typed");
    return value.has_value();
}

bool is_address(std::string_view text) {
    const auto endpoints = unless_refused([&] { return parse_urls(text); });
    for (const auto& endpoint : endpoints.value_or(std::vector<Endpoint>{})) {
        require(endpoint.url().find_first_of(" \r\n") == std::string::npos, "a URL is safe in a request");
    }
    const std::string owned{text};
    const std::array others{parse_host(text).has_value(),
                            unless_refused([&] { return parse_bind(text); }).has_value(),
                            unless_refused([&] { return parse_advertised(text); }).has_value(),
                            unless_refused([&] { return parse_siblings(text); }).has_value(),
                            unless_refused([&] { return parse_proxy({owned}); }).has_value(),
                            unless_refused([&] { return AddressMap{{{owned, owned}}}.find({"a.b", 1}); }).has_value()};
    return endpoints || std::ranges::count(others, true) > 0;
}

bool check_setting(std::string_view text) {
    require(is_utf8(printable(text)), "any text can be shown");
    const Batch batch{{{{"region", "eu"}}, ""}};
    const auto render = [&] {
        std::string scratch;
        return stream::Template{text}.render(batch[0].attributes, scratch).size();
    };
    const auto admit = [&] { return Identities{{std::string{text}}}.allow(text); };
    const std::array taken{is_quantity(text, parse_size, format_size),
                           is_quantity(text, parse_duration, format_duration),
                           unless_refused([&] { return parse_count(text); }).has_value(),
                           unless_refused([&] { return parse_flag(text); }).has_value(),
                           is_address(text),
                           parse_uuid(text).has_value(),
                           unless_refused(admit).has_value(),
                           unless_refused(render).has_value()};
    return std::ranges::count(taken, true) > 0;
}

bool check_config(std::string_view text) {
    const cli::File file{memfd_create("config", MFD_CLOEXEC), "config"};
    file.write(text);
    const auto [config, remarks, faulty] = bridge::load_config("/proc/self/fd/" + std::to_string(file.descriptor()));
    require(config ? !config->routes.empty() : !remarks.empty(), "a config has routes, or is told why not");
    require(is_utf8(remarks) && remarks.find_first_of("\r\x1b") == std::string::npos, "remarks can be shown");
    return config.has_value();
}

bool check_records(std::string_view bytes) {
    bool good = false;
    for (const auto& framing : cli::framings()) {
        const auto records = unless_refused([&] { return read_framed(framing, bytes); });
        if (!records || !framing.has_attributes) continue;
        good = true;
        const auto written = unless_refused([&] { return write_framed(framing, *records); });
        require(!written || read_framed(framing, *written) == *records, "records that were read can be written");
    }
    return good;
}

std::vector<std::string> record_samples() {
    std::vector<std::string> samples;
    for (const auto& framing : cli::framings()) {
        if (framing.has_attributes)
            samples.push_back(write_framed(framing, {{{{"é", "\"1\""}}, "text"}, {{}, "\xff"}}));
    }
    return samples;
}

constexpr auto client_config = R"(name: plant
memory: 64 MB
nifi: {url: "http://localhost:8080", transport: raw, batch: {count: 10}, address_map: {"*.a": "*.b:1"}}
kafka:
  brokers: [localhost:9092]
  properties: {linger.ms: 5}
defaults: &shared {dead_letter: {topic: dead}}
routes:
  out: {from: {port: Out}, to: {topic: "t.${region}", allow: t.*, chunk: yes}, delivery: exactly-once}
  in: {from: {topic: [a, b*], start: "2026-03-01T02:10:07Z"}, to: {port: In}, headers: {exclude: x*}}
)";

constexpr auto server_config = R"(kafka: {brokers: "localhost:9092"}
server: {bind: "127.0.0.1:1", siblings: "a:1, b:2"}
routes: {r: {from: {listen: In}, to: {topic: "${env:UNSET:-t}"}}}
)";

}  // namespace

std::vector<Parser> typed_parsers() {
    return {
        {"settings",
         check_setting,
         {"1.5 GiB", "1h30m", "30 secs", "yes", "https://a:8443/p/nifi/#/x, [::1]:80", "http://u:p@proxy:3128", "*.a:1",
          R"(CN=till-*, OU="a,b", O=\C3\A9)", "t.${region}.${'a:b':-none}$${", "01234567-89ab-cdef-0123-456789abcdef"}},
        {"config", check_config, {client_config, server_config}},
        {"records", check_records, record_samples()},
    };
}

}  // namespace s2s::test
