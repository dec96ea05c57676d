#include "config/guarantees.hpp"

#include "config/readers.hpp"
#include "config/section.hpp"

#include <algorithm>
#include <filesystem>

namespace s2s::bridge {
namespace {

bool carries_topic(const Route& route, const std::string& topic) {
    if (const auto* reading = std::get_if<TopicToPort>(&route.direction)) {
        return std::ranges::count(reading->source.topics, topic) > 0;
    }
    return std::get<PortToTopic>(route.direction).sink.topic.fixed() == topic;
}

bool may_reach(const Route& route, std::string_view topic) {
    const auto* reading = std::get_if<TopicToPort>(&route.direction);
    if (reading != nullptr) return matches_any(as_patterns(reading->source.topics), topic);
    return matches_any(std::get<PortToTopic>(route.direction).sink.allow, topic);
}

std::optional<std::string> why_not_kept(const Route& route) {
    if (route.delivery == Delivery::at_least_once) return std::nullopt;
    if (std::holds_alternative<TopicToPort>(route.direction)) {
        return "a route from a topic is at least once, as NiFi cannot be asked how a transaction ended. Write "
               "delivery: at-least-once in this route.";
    }
    if (route.delivery == Delivery::exactly_once && route.listen) {
        return "a listen port cannot be exactly once, as nothing tells that a sender has heard its answer. Write "
               "delivery: deduplicated, which drops the repeats that come soon enough.";
    }
    if (route.delivery == Delivery::deduplicated && !route.listen) {
        return "deduplicated is for a listen port. From a NiFi's port, write delivery: exactly-once, which promises "
               "more.";
    }
    if (route.delivery == Delivery::deduplicated && route.listen->identities.empty()) {
        return "deduplicated needs TLS and from.identities, or any sender could make another's data count as a repeat. "
               "Add them, or write delivery: at-least-once.";
    }
    return std::nullopt;
}

}  // namespace

Delivery read_delivery(const Value& value) {
    const auto choice = read_choice(value, {"at-least-once", "exactly-once", "deduplicated"});
    if (choice == "at-least-once") return Delivery::at_least_once;
    return choice == "exactly-once" ? Delivery::exactly_once : Delivery::deduplicated;
}

std::string read_folder(const Value& value) {
    auto folder = value.path();
    std::error_code unknown;
    if (!value.surroundings().inputs().no_secrets && !std::filesystem::is_directory(folder, unknown)) {
        refuse(value.as_written() + " is not a folder. Name one.");
    }
    return folder;
}

std::chrono::milliseconds read_chunk_wait(const Value& value) {
    const auto wait = read_duration(value);
    if (wait < std::chrono::seconds{2}) refuse("is so short that no large FlowFile would arrive. Write 2s or more.");
    return wait;
}

void check_guarantees(const Value& place, const Section& section, const Route& route) {
    // What comes from `defaults` is blamed on the route that cannot have it.
    const auto fault = [&](std::string_view key, const std::string& message) {
        const auto* own = section.find(key);
        (own != nullptr ? *own : place).fault(message);
    };
    if (const auto why = why_not_kept(route)) fault("delivery", *why);
    const auto& [topic, folder] = route.dead_letter;
    for (const auto& other : route.else_topics) {
        if (other != topic && !(reads_kafka(route) && carries_topic(route, other))) continue;
        fault("steps", "an \"else\" leads to the topic that the route reads, or to its dead letters. Give it its own.");
    }
    if (topic.empty()) return;
    if (!folder.empty()) fault("dead_letter.folder", "dead_letter has both a topic and a folder. Keep one of the two.");
    if (carries_topic(route, topic)) {
        fault("dead_letter.topic", "dead letters would mix with the route's records. Give them a topic of their own.");
    }
}

void reserve_own_topics(Config& config) {
    for (auto& route : config.routes) {
        std::vector reserved{stream::NamePattern{"s2s.*.ledger"}};
        for (const auto& other : config.routes) {
            const stream::NamePattern dead{other.dead_letter.topic};
            if (other.kafka != route.kafka || dead.text().empty() || std::ranges::count(reserved, dead) > 0) continue;
            reserved.push_back(dead);
        }
        for (const auto& topic : reserved) {
            if (may_reach(route, topic.text())) route.digest += std::hash<std::string>{}(topic.text());
        }
        if (auto* reading = std::get_if<TopicToPort>(&route.direction)) {
            reading->source.reserved = std::move(reserved);
        } else {
            std::get<PortToTopic>(route.direction).sink.reserved = std::move(reserved);
        }
    }
}

std::optional<kafka::LedgerOptions> ledger_of(const Config& config, const Route& route) {
    if (route.delivery == Delivery::at_least_once) return std::nullopt;
    const auto owner = "s2s." + config.name + "." + route.name;
    return kafka::LedgerOptions{owner + ".ledger", owner};
}

std::optional<kafka::SinkOptions> dead_letter_topic_of(const Route& route) {
    if (route.dead_letter.topic.empty()) return std::nullopt;
    return kafka::SinkOptions{.topic = stream::Template{route.dead_letter.topic}, .chunk = true};
}

}  // namespace s2s::bridge
