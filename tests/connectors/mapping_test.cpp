#include <s2s/core/sendable.hpp>
#include <s2s/error.hpp>

#include "kafka/src/mapping.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <random>

namespace s2s::kafka {
namespace {

using stream::NamePattern;
using stream::Template;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

using OwnedBytes = std::optional<std::string>;
using Headers = std::vector<std::pair<std::string, OwnedBytes>>;

struct OwnedRecord {
    OwnedBytes key{};
    OwnedBytes value = "value";
    Headers headers{};
};

FlowFile to_flow_file(const OwnedRecord& owned, const HeaderFilter& filter = {}) {
    Record record{.topic = "t", .partition = 3, .offset = 42, .timestamp = 7, .key = owned.key, .value = owned.value};
    for (const auto& [name, value] : owned.headers) record.headers.push_back({name, value});
    Batch batch;
    FlowFileMaker{filter}.append(record, batch);
    auto flow_file = batch[0].to_owned();
    EXPECT_EQ(flow_file.attributes.size(), batch[0].attributes.size()) << "a name is repeated";
    EXPECT_EQ(core::why_unsendable(batch[0].attributes), std::nullopt);
    return flow_file;
}

/// Only the order of one name's headers is kept.
Headers by_name(Headers headers) {
    std::ranges::stable_sort(headers, {}, &Headers::value_type::first);
    return headers;
}

OwnedRecord to_record(const FlowFile& flow_file, SinkOptions options = {}) {
    const Batch batch{flow_file};
    RecordMaker maker{std::move(options)};
    const auto& record = maker.make(batch[0]);
    Headers headers;
    for (const auto& [name, value] : record.headers) headers.emplace_back(name, value);
    return {OwnedBytes{record.key}, OwnedBytes{record.value}, by_name(std::move(headers))};
}

std::string refusal_of(const FlowFile& flow_file, const SinkOptions& options) {
    try {
        to_record(flow_file, options);
    } catch (const Error& error) {
        return error.what();
    }
    return "";
}

rc::Gen<std::string> joined(std::vector<std::string> fragments) {
    const auto few = rc::gen::resize(3, rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(fragments)));
    return rc::gen::map(few,
                        [](const auto& parts) { return std::accumulate(parts.begin(), parts.end(), std::string{}); });
}

/// Any bytes, but mostly those that are or resemble something special.
rc::Gen<std::string> awkward_bytes() {
    const auto special =
        joined({"s2s1:", "s2s1:hex:", "s2s1:null", "s2s1:1:", "s2s1:2:", "0", "ff", "a", " ", ":", "uuid", "kafka.key",
                "kafka.tombstone", "true", "s2s.host", "\xff", "\xed\xa0\x80", "é", "\u2003"});
    return rc::gen::weightedOneOf<std::string>({{5, special}, {1, rc::gen::arbitrary<std::string>()}});
}

rc::Gen<OwnedBytes> awkward_or_null() {
    return rc::gen::weightedOneOf<OwnedBytes>(
        {{5, rc::gen::construct<OwnedBytes>(awkward_bytes())}, {1, rc::gen::just(OwnedBytes{})}});
}

TEST(MappingProperty, ARecordSurvivesNiFi) {
    EXPECT_TRUE(rc::check([] {
        const OwnedRecord record{*awkward_or_null(), *awkward_or_null(),
                                 *rc::gen::container<Headers>(rc::gen::pair(awkward_bytes(), awkward_or_null()))};
        const auto sent = to_flow_file(record);
        RC_ASSERT(sent.attribute("kafka.topic") == "t");
        RC_ASSERT(!sent.attribute("uuid") && !sent.attribute("s2s.host"));

        // NiFi keeps no order.
        std::vector<Attributes::value_type> attributes{sent.attributes.begin(), sent.attributes.end()};
        std::shuffle(attributes.begin(), attributes.end(), std::mt19937{*rc::gen::arbitrary<unsigned>()});
        FlowFile stored{.content = sent.content};
        for (const auto& [name, value] : attributes) stored.attributes.set(name, value);

        const auto back = to_record(stored);
        RC_ASSERT(back.key == record.key);
        RC_ASSERT(back.value == record.value);
        RC_ASSERT(back.headers == by_name(record.headers));
    }));
}

TEST(MappingProperty, AFlowFileSurvivesKafka) {
    EXPECT_TRUE(rc::check([] {
        const auto name = rc::gen::nonEmpty(joined({"a", "b", "é", ".", "s2s1:", "filename", "kafka", "x y"}));
        const auto value = joined({"a", " ", "é", "s2s1:", "hex:f", "s2s1:nul", "\n"});
        FlowFile flow_file{.attributes = {{"uuid", "first"}, {"kafka.key", *value}}, .content = *awkward_bytes()};
        for (const auto& [key, text] : *rc::gen::container<std::map<std::string, std::string>>(name, value)) {
            if (!is_owned_name(key)) flow_file.attributes.set(key, text);
        }

        const auto back = to_flow_file(to_record(flow_file));
        RC_ASSERT(back.content == flow_file.content);
        for (const auto& [key, text] : flow_file.attributes) {
            RC_ASSERT(back.attribute(key == "uuid" ? "s2s1:1:uuid" : key) == text);
        }
    }));
}

TEST(Mapping, WritesTheEscapesOfTheManual) {
    const auto flow_file = to_flow_file({.key = "\xff\x01",
                                         .value = std::nullopt,
                                         .headers = {{"plain", "é"},
                                                     {"plain", ""},
                                                     {"null", std::nullopt},
                                                     {"lookalike", "s2s1:null"},
                                                     {"", "blank"},
                                                     {"\xfe", "binary"},
                                                     {"kafka.topic", "forged"},
                                                     {"s2s1:2:x", "lookalike"}}});
    EXPECT_EQ(flow_file.attributes, (Attributes{{"kafka.topic", "t"},
                                                {"kafka.partition", "3"},
                                                {"kafka.offset", "42"},
                                                {"kafka.timestamp", "7"},
                                                {"kafka.key", "s2s1:hex:ff01"},
                                                {"kafka.tombstone", "true"},
                                                {"plain", "é"},
                                                {"s2s1:2:plain", ""},
                                                {"null", "s2s1:null"},
                                                {"lookalike", "s2s1:hex:733273313a6e756c6c"},
                                                {"s2s1:1:", "blank"},
                                                {"s2s1:1:s2s1:hex:fe", "binary"},
                                                {"s2s1:1:kafka.topic", "forged"},
                                                {"s2s1:1:s2s1:2:x", "lookalike"}}));
}

TEST(Mapping, ARecordsOwnUuidTakesThePlaceOfNiFis) {
    EXPECT_THAT(to_record({{{"uuid", "NiFi's"}, {"s2s1:1:uuid", "own"}}}).headers, ElementsAre(Pair("uuid", "own")));
}

TEST(Mapping, ContentThatNiFiAddedToATombstoneIsKept) {
    EXPECT_EQ(to_record({{{"kafka.tombstone", "true"}}, "added"}).value, "added");
    EXPECT_EQ(to_record({{{"kafka.tombstone", "false"}}, ""}).value, "");
}

TEST(Mapping, FiltersSeeTheHeadersNameInBothDirections) {
    const HeaderFilter filter{.include = {NamePattern{"s*"}}, .exclude = {NamePattern{"secret.*"}}};
    const OwnedRecord record{.key = "k", .headers = {{"secret.a", "1"}, {"secret.a", "2"}, {"s", "3"}, {"x", "4"}}};
    for (const auto& back :
         {to_record(to_flow_file(record, filter)), to_record(to_flow_file(record), {.headers = filter})}) {
        EXPECT_THAT(back.headers, ElementsAre(Pair("s", "3")));
        EXPECT_EQ(back.key, "k");
    }
}

TEST(Mapping, ComputesThePlaceFromAttributes) {
    const Batch batch{{.attributes = {{"region", "eu"}, {"n", "2"}, {"kafka.key", "old"}}}};
    RecordMaker maker{{.topic = Template{"orders.${region}"},
                       .allow = {NamePattern{"orders.*"}},
                       .key = Template{"${region}/${n}"},
                       .partition = Template{"${n}"},
                       .timestamp = Template{"${n}000"}}};
    const auto& record = maker.make(batch[0]);
    EXPECT_EQ(record.topic, "orders.eu");
    EXPECT_EQ(record.key, "eu/2");
    EXPECT_EQ(record.partition, 2);
    EXPECT_EQ(record.timestamp, 2000);
    EXPECT_EQ(to_record(batch[0].to_owned(), {.key = Template{"${absent:-}"}}).key, std::nullopt);
}

TEST(Mapping, RefusesAPlaceThatCannotBe) {
    const SinkOptions topic{.topic = Template{"${x}"}, .allow = {NamePattern{"ok*"}}};
    EXPECT_THAT(refusal_of({}, topic), HasSubstr("\"x\" is missing"));
    EXPECT_THAT(refusal_of({{{"x", "other"}}}, topic), HasSubstr("not allowed"));
    EXPECT_THAT(refusal_of({{{"x", "ok\nforged"}}}, topic), HasSubstr(R"("ok\x0aforged")"));
    EXPECT_THAT(refusal_of({{{"x", "-1"}}}, {.partition = Template{"${x}"}}), HasSubstr("partition"));
    EXPECT_THAT(refusal_of({{{"x", "4294967296"}}}, {.partition = Template{"${x}"}}), HasSubstr("partition"));
    EXPECT_THAT(refusal_of({{{"x", "12 pm"}}}, {.timestamp = Template{"${x}"}}), HasSubstr("timestamp"));
}

}  // namespace
}  // namespace s2s::kafka
