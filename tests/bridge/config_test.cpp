#include "config_folder.hpp"

#include <s2s/batch.hpp>

#include <vector>

namespace s2s::bridge {
namespace {

using namespace std::chrono_literals;
using Texts = std::vector<std::string>;
using Reading = ConfigFolder;

const kafka::SinkOptions& sink_of(const Route& route) {
    return std::get<PortToTopic>(route.direction).sink;
}

const kafka::SourceOptions& source_of(const Route& route) {
    return std::get<TopicToPort>(route.direction).source;
}

Texts texts_of(const std::vector<stream::NamePattern>& patterns) {
    Texts texts;
    texts.reserve(patterns.size());
    for (const auto& pattern : patterns) texts.push_back(pattern.text());
    return texts;
}

std::string render(const stream::Template& text, const Attributes& attributes) {
    const Batch batch{FlowFile{.attributes = attributes}};
    std::string scratch;
    return std::string{text.render(batch[0].attributes, scratch)};
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
    for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
        text.replace(at, from.size(), to);
    }
    return text;
}

TEST_F(Reading, ARouteNeedsOnlyFromAndTo) {
    const auto config = config_of(nifi_line + kafka_line + R"(
routes:
  out: {from: {port: To Kafka}, to: {topic: orders}}
  back: {from: {topic: replies}, to: {port: From Kafka}}
)");
    EXPECT_EQ(config.nifi.at(0).client.url, "http://localhost:8080");
    EXPECT_EQ(config.kafka.at(0).brokers, "localhost:9092");
    ASSERT_EQ(config.routes.size(), 2U);
    EXPECT_EQ(config.routes[0].name, "out");
    EXPECT_EQ(config.routes[0].port, "To Kafka");
    EXPECT_EQ(sink_of(config.routes[0]).topic.fixed(), "orders");
    EXPECT_FALSE(sink_of(config.routes[0]).key);
    EXPECT_EQ(config.routes[1].port, "From Kafka");
    EXPECT_EQ(source_of(config.routes[1]).topics, Texts{"replies"});
    EXPECT_EQ(source_of(config.routes[1]).group, "s2s.bridge.back");
    EXPECT_EQ(source_of(config.routes[1]).start.from, kafka::Start::From::earliest);
}

TEST_F(Reading, TheOrderOfKeysDoesNotMatter) {
    const auto config = config_of(R"(
routes: {back: {to: {port: In}, from: {topic: in}}}
defaults: {batch: {count: 7}}
name: ingest
memory: 1.5 GB
drain_time: 1m30s
)" + kafka_line + nifi_line);
    EXPECT_EQ(source_of(config.routes.at(0)).group, "s2s.ingest.back");
    EXPECT_EQ(config.routes[0].batch.count, 7U);
    EXPECT_EQ(config.memory, 1536U << 20U);
    EXPECT_EQ(config.drain_time, 90s);
}

TEST_F(Reading, AttributesComputeWhereARecordGoes) {
    const auto config = config_of(nifi_line + kafka_line + R"(
routes:
  out:
    from: {port: Out}
    to:
      topic: orders.${region:-none}
      allow: [orders.eu, "orders.u*"]
      key: ${order.id}
      partition: 3
      timestamp: ${'dc:date'}
)");
    const auto& sink = sink_of(config.routes.at(0));
    const Attributes attributes{{"region", "eu"}, {"order.id", "17"}, {"dc:date", "1000"}};
    EXPECT_EQ(render(sink.topic, attributes), "orders.eu");
    EXPECT_EQ(render(sink.topic, {}), "orders.none");
    EXPECT_EQ(texts_of(sink.allow), (Texts{"orders.eu", "orders.u*"}));
    EXPECT_EQ(render(sink.key.value(), attributes), "17");
    EXPECT_EQ(render(sink.partition.value(), attributes), "3");
    EXPECT_EQ(render(sink.timestamp.value(), attributes), "1000");
}

TEST_F(Reading, RoutesChooseClustersByNameOrGetTheDefault) {
    const auto config = config_of(R"(
nifi:
  - {name: edge, url: ["http://a:8080", "http://b:8080"], transport: raw, address_map: {"*.inside": "*.outside"}}
  - {url: "http://c:8080"}
kafka:
  - {brokers: ["k1:9092", "[::1]:9092, k3:9092"]}
  - {name: cloud, brokers: "k4:9092", properties: {linger.ms: 20}}
routes:
  named: {from: {nifi: edge, port: Out}, to: {kafka: cloud, topic: out}}
  plain: {from: {port: Out}, to: {topic: out}}
)");
    const auto& edge = config.nifi.at(0).client;
    EXPECT_EQ(edge.url, "http://a:8080,http://b:8080");
    EXPECT_EQ(edge.transport, Transport::raw);
    EXPECT_EQ(edge.address_map, (decltype(edge.address_map){{"*.inside", "*.outside"}}));
    EXPECT_EQ(config.kafka.at(0).brokers, "k1:9092,[::1]:9092,k3:9092");
    EXPECT_EQ(config.kafka.at(1).properties, (kafka::Properties{{"linger.ms", "20"}}));
    EXPECT_EQ(std::pair(config.routes.at(0).nifi, config.routes[0].kafka), std::pair(0UL, 1UL));
    EXPECT_EQ(std::pair(config.routes.at(1).nifi, config.routes[1].kafka), std::pair(1UL, 0UL));
}

TEST_F(Reading, TheOnlyClusterIsTheDefaultEvenWithAName) {
    const auto config = config_of("nifi: {name: only, url: \"http://a:8080\"}\n" + kafka_line + routes_line);
    EXPECT_EQ(config.nifi.at(config.routes.at(0).nifi).name, "only");
}

TEST_F(Reading, ARoutesOwnKeyReplacesTheDefaultWhole) {
    const auto config = config_of(kafka_line + R"(
nifi: {url: "http://a:8080", batch: {count: 5, size: 1 KB}}
defaults: {headers: {exclude: "secret.*"}, batch: {count: 50}, dead_letter: {topic: dead}}
routes:
  plain: {from: {port: A}, to: {topic: a}}
  own: {from: {topic: b}, to: {port: B}, headers: {include: [id]}, batch: {time: 2s}}
  bare: {from: {port: C}, to: {topic: c}, headers: {}, dead_letter: None}
)");
    const auto& plain = config.routes.at(0);
    EXPECT_EQ(plain.dead_letter.topic, "dead");
    EXPECT_EQ(config.routes.at(2).dead_letter.topic, "");
    const auto& own = config.routes.at(1);
    EXPECT_EQ(texts_of(sink_of(plain).headers.exclude), Texts{"secret.*"});
    EXPECT_EQ(plain.batch.count, 50U);
    EXPECT_EQ(plain.batch.size, 1024U);
    EXPECT_EQ(texts_of(source_of(own).headers.include), Texts{"id"});
    EXPECT_EQ(texts_of(source_of(own).headers.exclude), Texts{});
    EXPECT_EQ(own.batch.count, 5U);
    EXPECT_EQ(own.batch.time, 2s);
    EXPECT_EQ(texts_of(sink_of(config.routes.at(2)).headers.exclude), Texts{});
}

TEST_F(Reading, WhatAVariableOrFileHoldsIsNeverExpandedOrParsed) {
    setenv("S2S_TEST_PORT", "a: ${env:HOME} # b", 1);
    setenv("S2S_TEST_EMPTY", "", 1);
    write("key.txt", "\uFEFF${id}\r\n");
    const auto config = config_of(nifi_line + kafka_line + R"(
routes:
  out:
    from:
      port: ${env:S2S_TEST_PORT}
    to:
      topic: ${env:S2S_TEST_UNSET:-a}.${env:S2S_TEST_EMPTY:-b}.${file:absent:-c}
      key: ${file:key.txt}/$${id}/${id}
)");
    EXPECT_EQ(config.routes.at(0).port, "a: ${env:HOME} # b");
    EXPECT_EQ(sink_of(config.routes[0]).topic.fixed(), "a.b.c");
    EXPECT_EQ(render(sink_of(config.routes[0]).key.value(), {{"id", "7"}}), "${id}/${id}/7");
}

TEST_F(Reading, ARelativePathStartsAtTheConfigFile) {
    write("token", "abc");
    const auto config = config_of("nifi: {url: \"https://a:8443\", token_file: token}\n" + kafka_line + routes_line);
    EXPECT_EQ(config.nifi.at(0).client.token_file, folder / "token");
}

TEST_F(Reading, WhatLooksLikeANumberStaysAsWritten) {
    const auto config = config_of(nifi_line + kafka_line + "routes: {010: {from: {port: no}, to: {topic: 1.10}}}");
    EXPECT_EQ(config.routes.at(0).name, "010");
    EXPECT_EQ(config.routes[0].port, "no");
    EXPECT_EQ(sink_of(config.routes[0]).topic.fixed(), "1.10");
}

TEST_F(Reading, EachSpellingOfAnInstantGivesThatInstant) {
    const auto start_of = [&](const std::string& start) {
        const auto route = "routes: {r: {from: {topic: t, start: \"" + start + "\"}, to: {port: P}}}";
        return source_of(config_of(nifi_line + kafka_line + route).routes.at(0)).start;
    };
    constexpr std::int64_t instant = 1'772'331'000'000;
    for (const auto* spelling : {"2026-03-01T02:10:00Z", "2026-03-01 02:10:00Z", "2026-03-01t02:10:00.000z",
                                 "2026-03-01T07:40:00+05:30", "2026-02-28 21:10:00 -0500"}) {
        EXPECT_EQ(start_of(spelling).from, kafka::Start::From::time);
        EXPECT_EQ(start_of(spelling).time.time_since_epoch().count(), instant) << spelling;
    }
    EXPECT_EQ(start_of("2026-03-01T02:10:00.25Z").time.time_since_epoch().count(), instant + 250);
    EXPECT_EQ(start_of("Latest").from, kafka::Start::From::latest);
}

TEST_F(Reading, AFileReadsTheSameHoweverItWasSaved) {
    const std::string clean = R"(nifi:
  url: http://localhost:8080
  compression: true
kafka:
  brokers: localhost:9092
  properties:
    security.protocol: SASL_PLAINTEXT
    sasl.mechanism: PLAIN
    sasl.username: Me
    sasl.password: Secret
routes:
  Out:
    from:
      port: To Kafka
    to:
      topic: Orders
)";
    std::string utf16 = "\xFF\xFE";
    for (const char byte : replaced(clean, "\n", "\r\n")) utf16 += {byte, '\0'};
    auto other_case = clean;
    for (const auto& [from, to] : kafka::Properties{{"nifi:", "NiFi:"},
                                                    {"url:", "URL:"},
                                                    {"true", "TRUE"},
                                                    {"sasl.mechanism: PLAIN", "SASL.Mechanism: plain"},
                                                    {"from:", "From:"}}) {
        other_case = replaced(other_case, from, to);
    }
    for (const auto& text : {clean, replaced(clean, "\n", "\r\n"), "\uFEFF" + clean, utf16, other_case,
                             replaced(clean, "\n", "  \n\n   \n"), replaced(clean, "\n", " # note\n"),
                             "---\n" + clean + "...\n", clean + "---\n", clean.substr(0, clean.size() - 1)}) {
        SCOPED_TRACE(text);
        const auto config = config_of(text);
        EXPECT_EQ(config.nifi.at(0).client.url, "http://localhost:8080");
        EXPECT_TRUE(config.nifi[0].client.compression);
        EXPECT_EQ(config.kafka.at(0).properties, (kafka::Properties{{"security.protocol", "SASL_PLAINTEXT"},
                                                                    {"sasl.mechanism", "PLAIN"},
                                                                    {"sasl.username", "Me"},
                                                                    {"sasl.password", "Secret"}}));
        EXPECT_EQ(config.routes.at(0).name, "Out");
        EXPECT_EQ(config.routes[0].port, "To Kafka");
        EXPECT_EQ(sink_of(config.routes[0]).topic.fixed(), "Orders");
    }
}

TEST_F(Reading, AnAliasRepeatsAWholeValue) {
    const auto config = config_of(nifi_line + kafka_line + R"(
routes:
  a: {from: {port: A}, to: &shared {topic: all}}
  b: {from: {port: B}, to: *shared}
)");
    EXPECT_EQ(sink_of(config.routes.at(1)).topic.fixed(), "all");
}

TEST_F(Reading, AWarningDoesNotRefuseTheFile) {
    const auto [config, remarks, faulty] =
        load(nifi_line + kafka_line + "routes: {r: {from: {port: P}, to: {topic: t, key: id}}}");
    EXPECT_TRUE(config);
    EXPECT_EQ(remarks,
              "bridge.yaml:3:51: warning: to.key: \"id\" is the same for every record, so all go to one partition. "
              "Write ${name} for an attribute.\n");
}

}  // namespace
}  // namespace s2s::bridge
