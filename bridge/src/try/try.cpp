#include "try/try.hpp"

#include "config/pipeline.hpp"
#include "letters/dead_letters.hpp"

#include <s2s/core/base64.hpp>
#include <s2s/core/pieces.hpp>
#include <s2s/core/text.hpp>
#include <s2s/stream/letter.hpp>
#include <s2s/stream/step_marks.hpp>

#include <boost/json.hpp>

#include <fstream>
#include <iostream>

namespace s2s::bridge {
namespace {

namespace json = boost::json;

constexpr std::string_view package_magic = "NiFiFF3";
constexpr std::size_t largest_whole = 256U << 20U;

Attributes attributes_in(const Trial& trial) {
    Attributes attributes{{"filename", std::filesystem::path{trial.sample}.filename()}};
    for (const std::string_view pair : trial.attributes) {
        const auto equals = pair.find('=');
        if (equals == std::string_view::npos || equals == 0) {
            throw Error{ErrorCode::bad_config, core::in_quotes(pair) + " is not an attribute. Write NAME=VALUE."};
        }
        attributes.set(pair.substr(0, equals), pair.substr(equals + 1));
    }
    return attributes;
}

/// Passes on the sample as a source would: whole, or in pieces.
void read_sample(const Trial& trial, std::size_t max_whole_size, const std::function<void(Batch)>& use) {
    std::error_code error;
    const auto size = std::filesystem::file_size(trial.sample, error);
    std::ifstream file{trial.sample, std::ios::binary};
    if (error || !file)
        throw Error{ErrorCode::io_error, core::in_quotes(trial.sample) + " is not a file that can be read."};
    std::string run(core::piece_size, '\0');
    const auto read = [&] { return std::string_view{run}.substr(0, file.read(run.data(), std::ssize(run)).gcount()); };
    auto bytes = read();
    std::string head;
    if (!bytes.starts_with(package_magic)) {
        head = stream::letter::encode_head(Batch{FlowFile{attributes_in(trial)}}[0].attributes, size);
    } else if (!trial.attributes.empty()) {
        throw Error{ErrorCode::bad_config, "The sample is a package with attributes of its own. Leave out -a."};
    }
    stream::letter::Unpacker unpacker{head.size() + size, max_whole_size, [](std::string_view) { return true; }};
    const auto add = [&](std::string_view more) {
        for (auto part = unpacker.add(more); !part.empty(); part = unpacker.add({})) use(std::move(part));
    };
    add(head);
    for (; !bytes.empty(); bytes = read()) add(bytes);
    unpacker.finish();
}

json::object record_of(const FlowFileView& record, json::object line) {
    auto& attributes = line["attributes"].emplace_object();
    for (const auto& [name, value] : record.attributes) {
        if (!name.starts_with(stream::step_prefix))
            attributes[name] = core::is_utf8(value) ? std::string{value} : core::printable(value);
    }
    const auto is_control = [](char each) { return static_cast<unsigned char>(each) < '\t'; };
    if (core::is_utf8(record.content) && std::ranges::none_of(record.content, is_control)) {
        line["content"] = record.content;
    } else {
        line["data"] = core::to_base64(record.content);
    }
    return line;
}

json::object rejection_of(const FlowFileView& record, const Error& error) {
    return record_of(record, {{"error", {{"code", to_string(error.code())}, {"reason", error.what()}}}});
}

json::object delivery_of(const Route& route, std::size_t branch, const FlowFileView& record) {
    if (branch > 0) return record_of(record, {{"to", {{"topic", route.else_topics[branch - 1]}}}});
    const auto* writing = std::get_if<PortToTopic>(&route.direction);
    if (writing == nullptr) {
        return record_of(
            record, {{"to", {{route.listen ? "listen" : "port", route.listen ? route.listen->name : route.port}}}});
    }
    const auto [topic, key] = kafka::place_of(writing->sink, record);
    auto line = record_of(record, {{"to", {{"topic", topic}}}});
    if (key) line["attributes"].as_object()["kafka.key"] = core::is_utf8(*key) ? *key : core::printable(*key);
    return line;
}

}  // namespace

bool try_route(const Config& config, const Trial& trial, std::ostream& out) {
    const auto& route = route_named(config, trial.route);
    const auto log = [](LogLevel, std::string_view text) { std::cerr << "s2s-bridge: " + std::string{text} + '\n'; };
    const auto memory = core::Budget{SIZE_MAX}.open_account(SIZE_MAX);
    auto setting = setting_of(config, route, Context{}, nullptr, memory, log);
    // So that bad records keep their places among the good.
    setting.has_dead_letters = setting.has_ledger = false;
    setting.keeps_rows = true;
    auto pipeline = route.pipeline;
    const auto written = pipeline.to.type == records::FormatType::none ? pipeline.from.type : pipeline.to.type;
    if (written == records::FormatType::avro_confluent) {
        log(LogLevel::info, "Avro is shown without the registry's id, as nothing is registered here.");
        if (!pipeline.to.subject.empty()) setting.subject = std::exchange(pipeline.to.subject, {});
        pipeline.to.type = records::FormatType::avro;
    }
    const auto processor = records::make_processor(pipeline, std::move(setting));
    bool all_passed = true;
    const auto print = [&](stream::Delivery made) {
        for (std::size_t index = 0; index < made.records->size(); ++index) {
            const auto record = (*made.records)[index];
            try {
                if (!made.faults.empty()) throw Error{made.faults[index]};
                out << delivery_of(route, made.lane.branch, record) << '\n';
            } catch (const Error& error) {
                all_passed = false;
                out << rejection_of(record, error) << '\n';
            }
        }
        made.ack.settle();
    };
    const auto traits = records::traits_of(pipeline);
    read_sample(trial, traits.splits ? traits.max_whole_size : largest_whole, [&](Batch part) {
        stream::process_now(*processor, stream::stray_delivery(std::move(part), memory), print);
    });
    if (!out.flush()) throw Error{ErrorCode::io_error, "Cannot write to standard output."};
    return all_passed;
}

}  // namespace s2s::bridge
