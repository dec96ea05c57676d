#include "config/kafka_readers.hpp"

#include "config/readers.hpp"

#include <s2s/core/text.hpp>
#include <s2s/kafka/properties.hpp>
#include <s2s/stream/time_text.hpp>

#include <charconv>
#include <optional>

namespace s2s::bridge {
namespace {

constexpr auto npos = std::string_view::npos;

bool is_number_up_to(std::string_view text, std::uint64_t most) {
    std::uint64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc{} && end == text.data() + text.size() && number <= most;
}

void check_broker(std::string_view address) {
    if (address.find_first_of("/@") != npos) {
        refuse("a broker is host:port, with nothing before it. Put security.protocol and the login under properties.");
    }
    const auto colon = address.rfind(':');
    const auto host = address.substr(0, colon);
    const bool in_brackets = host.starts_with('[') && host.ends_with(']');
    if (colon == npos || host.empty() || !is_plain_name(host, in_brackets ? "[]:%" : "") ||
        !is_number_up_to(address.substr(colon + 1), UINT16_MAX)) {
        refuse(core::in_quotes(address) + " is not host:port. Write it like kafka-1:9092 or [::1]:9092.");
    }
}

void check_topic(const Value& value, std::string_view topic, std::string_view extra) {
    if (topic.size() <= 249 && topic != "." && topic != ".." && is_plain_name(topic, extra)) return;
    refuse(value.as_written() + " cannot be a topic. Kafka takes up to 249 ASCII letters, digits, dots, dashes and " +
           (extra.empty() ? "underscores." : "underscores. A pattern has only *, and a list is written [a, b]."));
}

bool names_a_file(const Value& property) {
    if (property.key().ends_with(".ca.location")) return property.text() != "probe";
    return (property.key().starts_with("ssl.") && property.key().ends_with(".location")) ||
           property.key() == "sasl.kerberos.keytab";
}

std::string read_property(const Value& property) {
    if (property.shape() == yaml::Node::Shape::mapping) {
        refuse("a property is not nested. Write its whole name with the dots, as in sasl.username.");
    }
    if (property.key().starts_with("sasl.mechanism")) {
        return read_choice(property, {"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "GSSAPI", "OAUTHBEARER"});
    }
    return names_a_file(property) ? property.path_read_once() : property.secret();
}

}  // namespace

std::string read_brokers(const Value& value) {
    std::vector<std::string> brokers;
    read_texts(value, [&](const Value&, std::string_view text) {
        for (const auto address : core::split_list(text)) {
            check_broker(address);
            brokers.emplace_back(address);
        }
        if (brokers.empty()) refuse("names no broker. Write it like kafka-1:9092.");
    });
    return with_commas(brokers);
}

kafka::Properties read_properties(const Value& value) {
    kafka::Properties properties;
    for (const auto& property : value.keyword_entries()) {
        property.attempt([&] {
            auto text = read_property(property);
            if (const auto why = kafka::why_refused(property.key(), text)) refuse(*why);
            properties.emplace_back(property.key(), std::move(text));
        });
    }
    return properties;
}

std::vector<std::string> read_topics(const Value& value) {
    return read_texts(value, [](const Value& item, std::string_view topic) { check_topic(item, topic, "*"); });
}

kafka::Start read_start(const Value& value) {
    const auto text = value.text();
    if (core::equals_ignoring_case(text, "earliest")) return {.from = kafka::Start::From::earliest};
    if (core::equals_ignoring_case(text, "latest")) return {.from = kafka::Start::From::latest};
    if (const auto time = stream::parse_time(text); time && time->time_since_epoch().count() >= 0) {
        return {.from = kafka::Start::From::time, .time = std::chrono::round<std::chrono::milliseconds>(*time)};
    }
    refuse(value.as_written() +
           " is not a start. Write earliest, latest, or a time with its zone, as in 2026-03-01T02:10:00Z.");
}

std::string read_one_topic(const Value& value) {
    auto topic = value.filled_text();
    check_topic(value, topic, "");
    return topic;
}

stream::Template read_target_topic(const Value& value) {
    auto topic = value.record_text();
    if (topic.fixed()) check_topic(value, value.filled_text(), "");
    return topic;
}

stream::Template read_key(const Value& value) {
    auto key = value.record_text();
    if (!key.fixed().value_or("").empty()) {
        value.warn(value.as_written() + " is the same for every record, so all go to one partition. Write ${name} " +
                   "for an attribute.");
    }
    return key;
}

stream::Template read_number(const Value& value, std::uint64_t most) {
    auto number = value.record_text();
    if (const auto fixed = number.fixed(); fixed && !is_number_up_to(*fixed, most)) {
        refuse(value.as_written() + " is not a number from 0 to " + std::to_string(most) +
               ". Write ${name} for an attribute.");
    }
    return number;
}

}  // namespace s2s::bridge
