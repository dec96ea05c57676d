// A FlowFile as a JSON object: one after another (jsonl), or in an array (json).

#include <s2s/core/base64.hpp>
#include "framing/formats.hpp"
#include "framing/line_counter.hpp"

#include <s2s/core/sendable.hpp>
#include <s2s/core/text.hpp>
#include <s2s/core/units.hpp>

#include <boost/json/serialize.hpp>
#include <boost/json/stream_parser.hpp>
#include <boost/json/value.hpp>

#include <algorithm>
#include <utility>

namespace s2s::cli {
namespace {

namespace json = boost::json;

enum class Layout { lines, array };

class JsonReader final : public Reader {
public:
    JsonReader(Input& input, Layout layout) : input_{input}, layout_{layout} { input_.skip_byte_order_mark(); }

    std::optional<Record> next() override {
        if (layout_ == Layout::array ? !enter_element() : !next_letter()) return std::nullopt;
        const auto first = next_letter();
        if (first == '[' && layout_ == Layout::lines) throw fault("this is an array. Use --framing json.");
        if (first != '{') throw fault(R"(expected an object such as {"attributes": {"a": "b"}, "content": "text"}.)");
        return to_record(parse_object());
    }

    [[nodiscard]] std::string place() const override {
        const auto item = layout_ == Layout::array && in_array_ ? ", item " + std::to_string(items_) : "";
        return input_.label() + ", line " + std::to_string(line_) + item;
    }

private:
    void skip(std::size_t count) {
        lines_.pass(input_.peek().substr(0, count));
        input_.skip(count);
    }

    /// Moves past white space, and shows what follows.
    std::optional<char> next_letter() {
        for (auto run = input_.peek(); !run.empty(); run = input_.peek()) {
            const auto spaces = std::min(run.find_first_not_of(" \t\r\n"), run.size());
            skip(spaces);
            line_ = lines_.line();
            if (spaces < run.size()) return run[spaces];
        }
        return std::nullopt;
    }

    bool accept(char letter) {
        if (next_letter() != letter) return false;
        skip(1);
        return true;
    }

    /// Several arrays may follow each other, as they do in a file that several runs have appended to.
    bool enter_element() {
        if (in_array_ && !accept(']')) {
            if (!next_letter()) throw fault("the input ends before the array's ]. It may have been cut short.");
            if (!accept(',')) throw fault("expected , or ] after this item.");
            ++items_;
            return true;
        }
        in_array_ = false;
        do {
            if (!next_letter()) return false;
            if (!accept('[')) throw fault("expected an array. For an object on each line, use --framing jsonl.");
        } while (accept(']'));
        in_array_ = true;
        items_ = 1;
        return true;
    }

    json::object parse_object() {
        parser_.reset();
        for (const auto start = input_.consumed(); !parser_.done();) {
            const auto run = input_.peek();
            if (run.empty()) throw fault("the input ends inside this object. It may have been cut short.");
            boost::system::error_code error;
            const auto used = parser_.write_some(run.data(), run.size(), error);
            if (error) throw syntax_fault(run.substr(0, used), error);
            if (used > 0) skip(used);
            if (input_.consumed() - start > largest_text_record) {
                throw fault("this object is over " + core::format_size(largest_text_record) +
                            ". Send large content as a file, or with --framing flowfile-v3.");
            }
        }
        return std::move(parser_.release().get_object());
    }

    Error syntax_fault(std::string_view good_part, const boost::system::error_code& error) {
        lines_.pass(good_part);
        const auto later = lines_.line() == line_ ? "" : " on line " + std::to_string(lines_.line());
        return fault("this is not JSON in UTF-8 (" + error.message() + later + ").");
    }

    [[nodiscard]] Record to_record(const json::object& object) const {
        Record record;
        int contents = 0;
        for (const auto& member : object) {
            const std::string_view key = member.key();
            if (key != "attributes" && key != "content" && key != "data" &&
                (key != "dataFile" || layout_ != Layout::array)) {
                throw fault(core::in_quotes(key) + " is not one of the keys attributes, content and data. " +
                            "To send the JSON itself, use --framing " +
                            (layout_ == Layout::lines ? "lines." : "none."));
            }
            if (member.value().is_null()) continue;
            if (key == "attributes") {
                record.attributes = to_attributes(member.value());
            } else {
                if (++contents > 1) throw fault("the content is given twice. Keep one of content, data and dataFile.");
                record.content = to_content(key, member.value());
            }
        }
        return record;
    }

    [[nodiscard]] Attributes to_attributes(const json::value& object) const {
        if (!object.is_object()) throw fault("attributes must be an object of names and values.");
        if (object.get_object().size() > core::max_attribute_count) {
            throw fault("NiFi takes at most " + std::to_string(core::max_attribute_count) + " attributes.");
        }
        Attributes attributes;
        for (const auto& member : object.get_object()) {
            const auto& value = member.value();
            // A fraction is left out, as its spelling would not survive the parser.
            if (value.is_string()) {
                attributes.set(member.key(), value.get_string());
            } else if (value.is_int64() || value.is_uint64() || value.is_bool()) {
                attributes.set(member.key(), json::serialize(value));
            } else {
                throw fault("attribute " + core::in_quotes(member.key()) + " is not text. Put its value in quotes.");
            }
        }
        return attributes;
    }

    [[nodiscard]] Content to_content(std::string_view key, const json::value& value) const {
        if (!value.is_string()) throw fault(std::string{key} + " must be a string.");
        const std::string_view text = value.get_string();
        if (key == "content") return Content{std::string{text}};
        if (key == "dataFile") return content_of_file(std::string{text});
        auto bytes = core::from_base64(text);
        if (!bytes) throw fault("data is not base64 with padding. Put plain text under content.");
        return Content{std::move(*bytes)};
    }

    [[nodiscard]] Content content_of_file(const std::string& path) const {
        if (path.empty()) return {};
        if (path.find('\0') != std::string::npos) throw fault("dataFile has a NUL in it, which no path can have.");
        try {
            return Input{File::open(path)}.take();
        } catch (const Error& error) {
            throw fault(std::string{"dataFile: "} + error.what());
        }
    }

    Input& input_;
    Layout layout_;
    json::stream_parser parser_;
    LineCounter lines_;
    std::uint64_t line_ = 1;
    std::uint64_t items_ = 0;
    bool in_array_ = false;
};

class JsonWriter final : public Writer {
public:
    JsonWriter(Output& output, Layout layout) : output_{output}, layout_{layout} {}

    void write(const FlowFileView& flow_file, const core::Piece&) override {
        const auto attributes = to_json(flow_file.attributes);
        if (layout_ == Layout::array) output_.write(std::exchange(is_empty_, false) ? "[" : ",\n");
        output_.write(R"({"attributes":)");
        output_.write(attributes);
        if (layout_ == Layout::lines && core::is_utf8(flow_file.content)) {
            output_.write(R"(,"content":)");
            output_.write(json::serialize(json::string_view{flow_file.content}));
        } else {
            write_data(flow_file.content);
        }
        output_.write(layout_ == Layout::lines ? "}\n" : "}");
    }

    void finish() override {
        if (layout_ == Layout::array) output_.write(is_empty_ ? "[]\n" : "]\n");
    }

private:
    static std::string to_json(const AttributesView& attributes) {
        json::object object;
        for (const auto& [name, value] : attributes) {
            if (!core::is_utf8(name) || !core::is_utf8(value)) {
                throw Error{ErrorCode::bad_record, "Attribute " + core::in_quotes(name) +
                                                       " is not UTF-8, so JSON cannot hold it. Use flowfile-v3."};
            }
            object[name] = value;
        }
        return json::serialize(object);
    }

    void write_data(std::string_view content) {
        constexpr std::size_t run = 3U << 14U;  // A multiple of three needs no padding.
        output_.write(R"(,"data":")");
        for (std::size_t done = 0; done < content.size(); done += run)
            output_.write(core::to_base64(content.substr(done, run)));
        output_.write("\"");
    }

    Output& output_;
    Layout layout_;
    bool is_empty_ = true;
};

}  // namespace

std::unique_ptr<Reader> read_json_lines(Input& input) {
    return std::make_unique<JsonReader>(input, Layout::lines);
}

std::unique_ptr<Writer> write_json_lines(Output& output) {
    return std::make_unique<JsonWriter>(output, Layout::lines);
}

std::unique_ptr<Reader> read_json_array(Input& input) {
    return std::make_unique<JsonReader>(input, Layout::array);
}

std::unique_ptr<Writer> write_json_array(Output& output) {
    return std::make_unique<JsonWriter>(output, Layout::array);
}

}  // namespace s2s::cli
