#include "mapping.hpp"

#include <s2s/core/text.hpp>
#include <s2s/error.hpp>
#include <s2s/stream/step_marks.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <tuple>
#include <utility>

namespace s2s::kafka {
namespace {

constexpr std::string_view key_name = "kafka.key";
constexpr std::string_view tombstone_name = "kafka.tombstone";
constexpr std::string_view topic_name = "kafka.topic";
constexpr std::string_view partition_name = "kafka.partition";
constexpr std::string_view offset_name = "kafka.offset";
constexpr std::string_view timestamp_name = "kafka.timestamp";

bool passes(const HeaderFilter& filter, std::string_view name) noexcept {
    return (filter.include.empty() || matches_any(filter.include, name)) && !matches_any(filter.exclude, name);
}

bool tells_of_origin(std::string_view name) noexcept {
    return name == topic_name || name == partition_name || name == offset_name || name == timestamp_name;
}

bool is_topic_name(std::string_view name) noexcept {
    constexpr std::string_view legal = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
    constexpr std::size_t longest = 249;
    return !name.empty() && name.size() <= longest && name != "." && name != ".." &&
           name.find_first_not_of(legal) == std::string_view::npos;
}

/// Content stays out of errors, as they reach logs and the status page.
std::string told(const stream::Template& made_by, std::string_view text) {
    const bool has_content =
        std::ranges::any_of(made_by.references(), [](const auto& each) { return !each.field.empty(); });
    return has_content ? "the value of " + core::in_quotes(made_by.shown()) : core::in_quotes(text);
}

template <class Number>
Number parse_number(const stream::Template& made_by, std::string_view text, Number least, const char* what) {
    Number number{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error == std::errc{} && end == text.data() + text.size() && number >= least) return number;
    throw Error{ErrorCode::bad_record, std::string{"its "} + what + " would be " + told(made_by, text) +
                                           ", which is not a whole number from " + std::to_string(least) +
                                           " up. Mend the attribute in NiFi."};
}

}  // namespace

bool passes_as_attribute(const HeaderFilter& filter, std::string_view name) {
    Scratch scratch;
    const auto header = unescape_name(name, scratch);
    return header ? passes(filter, header->name) : name.starts_with("kafka.") || passes(filter, name);
}

SinkOptions SinkOptions::for_branch(std::size_t branch) const {
    if (branch == 0) return *this;
    return {.topic = stream::Template{else_topics.at(branch - 1)}, .headers = headers, .after_steps = true};
}

std::string origin_of(const FlowFileView& flow_file) {
    const auto part = [&](std::string_view name) { return core::printable(flow_file.attribute(name).value_or("?")); };
    return part(topic_name) + ":" + part(partition_name) + ":" + part(offset_name);
}

void FlowFileMaker::append(const Record& record, Batch& batch) {
    scratch_.clear();
    std::array<char, 64> room{};
    auto digits = [&room, end = room.begin()](std::int64_t number) mutable {
        auto* const start = std::exchange(end, std::to_chars(end, room.end(), number).ptr);
        return std::string_view{start, end};
    };
    attributes_ = {{topic_name, record.topic},
                   {partition_name, digits(record.partition.value())},
                   {offset_name, digits(record.offset)}};
    if (record.timestamp) attributes_.emplace_back(timestamp_name, digits(*record.timestamp));
    if (record.key) attributes_.emplace_back(key_name, escape_value(record.key, scratch_));
    if (!record.value) attributes_.emplace_back(tombstone_name, "true");

    by_name_.clear();
    for (const auto& header : record.headers) {
        if (passes(filter_, header.name)) by_name_.push_back(&header);
    }
    std::ranges::sort(by_name_, {}, [](const Header* header) { return std::tuple{header->name, header}; });
    HeaderName last{.name = {}, .occurrence = 0};
    for (const auto* header : by_name_) {
        last = {header->name, header->name == last.name ? last.occurrence + 1 : 1};
        attributes_.emplace_back(escape_name(last, scratch_), escape_value(header->value, scratch_));
    }
    batch.add(attributes_, record.value.value_or(""));
}

const Record& RecordMaker::make(const FlowFileView& flow_file) {
    scratch_.clear();
    escaped_.clear();
    record_.headers.clear();
    record_.key.reset();
    record_.value = flow_file.content;
    for (const auto& [name, value] : flow_file.attributes) {
        if (options_.after_steps && name.starts_with(stream::step_prefix)) continue;
        if (name == key_name) {
            record_.key = unescape_value(value, scratch_);
        } else if (name == tombstone_name) {
            if (value == "true" && flow_file.content.empty()) record_.value.reset();
        } else if (const auto header = unescape_name(name, scratch_)) {
            if (!passes(options_.headers, header->name)) continue;
            escaped_.emplace_back(header->occurrence, Header{header->name, unescape_value(value, scratch_)});
        } else if (!tells_of_origin(name) && passes(options_.headers, name)) {
            record_.headers.push_back({name, unescape_value(value, scratch_)});
        }
    }
    if (!escaped_.empty()) restore_escaped_headers();
    choose_place(flow_file.attributes);
    return record_;
}

void RecordMaker::restore_escaped_headers() {
    const auto name_of = [](const auto& escaped) { return escaped.second.name; };
    std::ranges::sort(escaped_, {}, [&](const auto& escaped) { return std::tuple{name_of(escaped), escaped.first}; });
    // A record that had a "uuid" gets its own back, and not NiFi's as well.
    std::erase_if(record_.headers, [&](const Header& header) {
        return is_owned_name(header.name) && std::ranges::binary_search(escaped_, header.name, {}, name_of);
    });
    for (const auto& escaped : escaped_) record_.headers.push_back(escaped.second);
}

std::string_view RecordMaker::render(const stream::Template& text, const AttributesView& attributes) {
    const auto result = text.render(attributes, rendered_);
    return result.data() == rendered_.data() ? scratch_.emplace_back(result) : result;
}

void RecordMaker::choose_place(const AttributesView& attributes) {
    record_.topic = render(options_.topic, attributes);
    if (!options_.topic.fixed() && !(is_topic_name(record_.topic) && matches_any(options_.allow, record_.topic))) {
        throw Error{ErrorCode::bad_record, "its topic would be " + told(options_.topic, record_.topic) +
                                               ", which is not allowed. Mend the attribute in NiFi, or add a topic "
                                               "of that name to \"allow\"."};
    }
    if (!options_.topic.fixed() && matches_any(options_.reserved, record_.topic)) {
        throw Error{ErrorCode::bad_record,
                    "its topic would be " + told(options_.topic, record_.topic) +
                        ", which is for a ledger or for dead letters. Mend the attribute in NiFi."};
    }
    if (options_.key) {
        const auto text = render(*options_.key, attributes);
        record_.key = text.empty() ? std::nullopt : unescape_value(text, scratch_);
    }
    if (options_.partition) {
        record_.partition =
            parse_number<std::int32_t>(*options_.partition, render(*options_.partition, attributes), 0, "partition");
    }
    // To librdkafka, zero means the time of writing.
    if (options_.timestamp) {
        record_.timestamp =
            parse_number<std::int64_t>(*options_.timestamp, render(*options_.timestamp, attributes), 1, "timestamp");
    }
}

}  // namespace s2s::kafka
