#include "formats/splitter.hpp"

#include "formats/avro.hpp"

#include <s2s/core/units.hpp>

#include <algorithm>

namespace s2s::records {
namespace {

constexpr auto npos = std::string_view::npos;
/// Up to this, the end of a record that is too large is still looked for, so that it is rejected alone.
constexpr std::size_t most_carried = 32U << 20U;
constexpr std::string_view blanks = " \t\r\n";

class LineSplitter final : public Splitter {
public:
    /// With a parser, each line is JSON.
    LineSplitter(const Format& format, JsonParser* json) : Splitter{format}, json_{json} {}

    Node* parse(std::string_view record, Arena& arena) override {
        return json_ != nullptr ? &json_->parse(record, arena) : nullptr;
    }

private:
    std::optional<std::string_view> scan() override {
        if (!pass_byte_order_mark()) return std::nullopt;
        const auto start = std::min(unread_.find_first_not_of(json_ != nullptr ? blanks : "\r\n"), unread_.size());
        take_text(start, start);
        const auto end = unread_.find('\n');
        if (unread_.empty() || (end == npos && !is_last_)) return std::nullopt;
        const auto line = unread_.substr(0, end);
        return take_text(0, line.size() - (line.ends_with('\r') ? 1 : 0));
    }

    JsonParser* json_;
};

/// Of the value at the front, by its brackets and quotes alone. Nothing, if it may go on.
std::optional<std::size_t> json_size(std::string_view text) {
    std::size_t depth = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        switch (text[at]) {
            case '"':
                for (++at; at < text.size() && text[at] != '"'; ++at) at += text[at] == '\\' ? 1 : 0;
                if (depth == 0 && at < text.size()) return at + 1;
                break;
            case '{':
            case '[': ++depth; break;
            case '}':
            case ']':
                if (depth <= 1) return std::max<std::size_t>(at + depth, 1);
                --depth;
                break;
            case ',':
            case '\r':
            case '\n':
                if (depth == 0) return std::max<std::size_t>(at, 1);
                break;
            default: break;
        }
    }
    return std::nullopt;
}

/// The items of an array, or values that follow each other.
class JsonSplitter final : public Splitter {
public:
    JsonSplitter(const Format& format, JsonParser& json) : Splitter{format}, json_{json} {}

    Node* parse(std::string_view record, Arena& arena) override { return &json_.parse(record, arena); }
    [[nodiscard]] std::string rest() const override { return (in_array_ ? "[" : "") + std::string{unread_}; }

private:
    std::optional<std::string_view> scan() override {
        if (!pass_byte_order_mark()) return std::nullopt;
        while (true) {
            const auto start = std::min(unread_.find_first_not_of(in_array_ ? " \t\r\n," : blanks), unread_.size());
            take_text(start, start);
            if (!unread_.starts_with(in_array_ ? ']' : '[')) break;
            in_array_ = !in_array_;
            take_text(1, 1);
        }
        if (unread_.starts_with("/*")) throw_bad_record("JSON has no comments. Remove them.");
        const auto size = in_array_ || unread_.starts_with('{') ? json_size(unread_) : line_size(unread_);
        if (size && (!in_array_ || item_ends_at(*size))) return take_text(0, *size);
        if (!is_last_) return std::nullopt;
        if (in_array_) throw_bad_record("the JSON array is never closed, so the FlowFile may have been cut short.");
        return unread_.empty() ? std::nullopt : std::optional{take_text(0, unread_.size())};
    }

    static std::optional<std::size_t> line_size(std::string_view text) {
        const auto end = text.find_first_of("\r\n");
        return end == npos ? std::nullopt : std::optional{end};
    }

    /// False until it is known. With no comma after it, it may be only a fragment of a broken item.
    [[nodiscard]] bool item_ends_at(std::size_t size) const {
        const auto next = unread_.find_first_not_of(blanks, size);
        if (next == npos || unread_[next] == ',' || unread_[next] == ']') return next != npos;
        throw_bad_record("an item of the JSON array has no comma after it. Look for a missing bracket, or a comment.");
    }

    JsonParser& json_;
    bool in_array_ = false;
};

}  // namespace

void Splitter::feed(std::string_view run, bool last) {
    is_last_ = last;
    unread_ = carried_.empty() ? run : carried_.append(run);
}

std::optional<std::string_view> Splitter::next() {
    if (const auto record = scan()) return record;
    if (unread_.size() > std::max(max_record_size_, most_carried)) throw_too_large(max_record_size_);
    if (!carried_.empty() && unread_.end() == carried_.data() + carried_.size() &&
        2 * unread_.size() > carried_.size()) {
        carried_.erase(0, carried_.size() - unread_.size());
    } else {
        carried_ = std::string{unread_};
    }
    unread_ = carried_;
    return std::nullopt;
}

bool Splitter::pass_byte_order_mark() {
    constexpr std::string_view mark = "\uFEFF";
    if (has_begun_) return true;
    if (unread_.size() < mark.size() && !is_last_) return false;
    if (unread_.starts_with("\xFF\xFE") || unread_.starts_with("\xFE\xFF")) {
        throw_bad_record("it is UTF-16. Save it as UTF-8.");
    }
    if (unread_.starts_with(mark)) unread_.remove_prefix(mark.size());
    has_begun_ = true;
    return true;
}

std::string_view Splitter::take_text(std::size_t skipped, std::size_t size) {
    // Between records, CR alone ends a line too.
    for (const char each : unread_.substr(0, skipped)) {
        line_ += each == '\r' || (each == '\n' && !after_return_) ? 1 : 0;
        after_return_ = each == '\r';
    }
    record_line_ = line_;
    const auto record = unread_.substr(skipped, size - skipped);
    after_return_ = after_return_ && record.empty();
    for (auto at = record.find('\n'); at != npos; at = record.find('\n', at + 1)) ++line_;
    unread_.remove_prefix(size);
    return record;
}

std::unique_ptr<Splitter> make_splitter(Reading& reading, const SchemaHints& hints) {
    const auto& format = reading.format;
    switch (format.type) {
        case FormatType::csv: return make_csv_splitter(format);
        case FormatType::json: return std::make_unique<JsonSplitter>(format, reading.json);
        case FormatType::jsonl: return std::make_unique<LineSplitter>(format, &reading.json);
        case FormatType::avro:
        case FormatType::avro_confluent: return make_avro_splitter(reading, hints);
        default: return std::make_unique<LineSplitter>(format, nullptr);
    }
}

std::string alone(FormatType type, std::string_view head, std::string_view record) {
    if (type == FormatType::json && record.starts_with('[')) return '[' + std::string{record} + ']';
    std::string content{head};
    if (type != FormatType::avro || head.empty()) return content.append(record);
    append_avro_block(record, 1, content);
    return content;
}

void throw_too_large(std::size_t max_record_size) {
    throw Error{ErrorCode::too_large,
                "a record is over " + core::format_size(max_record_size) +
                    ". Look for an open quote or bracket, or raise the format's max_record_size."};
}

}  // namespace s2s::records
