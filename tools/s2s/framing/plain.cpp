// The framings that carry content alone: none and lines.

#include "framing/formats.hpp"
#include "framing/line_counter.hpp"

#include <s2s/core/text.hpp>
#include <s2s/core/units.hpp>

#include <algorithm>
#include <utility>

namespace s2s::cli {
namespace {

class UnframedReader final : public Reader {
public:
    explicit UnframedReader(Input& input) : input_{input} {}

    std::optional<Record> next() override {
        if (std::exchange(taken_, true)) return std::nullopt;
        return Record{.content = input_.take()};
    }

    [[nodiscard]] std::string place() const override { return input_.label(); }

private:
    Input& input_;
    bool taken_ = false;
};

class LineReader final : public Reader {
public:
    explicit LineReader(Input& input) : input_{input} { input_.skip_byte_order_mark(); }

    std::optional<Record> next() override {
        while (!input_.peek().empty()) {
            line_ = lines_.line();
            if (auto text = take_line(); !core::trim(text).empty()) return Record{.content = Content{std::move(text)}};
        }
        return std::nullopt;
    }

    [[nodiscard]] std::string place() const override { return input_.label() + ", line " + std::to_string(line_); }

private:
    /// The LF of a CRLF is left, and makes an empty line.
    std::string take_line() {
        std::string text;
        for (auto run = input_.peek(); !run.empty(); run = input_.peek()) {
            const auto* end = std::ranges::find_if(run, [](char letter) { return letter == '\n' || letter == '\r'; });
            text.append(run.begin(), end);
            if (text.size() > largest_text_record) {
                throw fault("this line is over " + core::format_size(largest_text_record) + ". Use --framing none.");
            }
            const auto passed = run.substr(0, end - run.begin() + 1);
            lines_.pass(passed);
            input_.skip(passed.size());
            if (end != run.end()) break;
        }
        return text;
    }

    Input& input_;
    LineCounter lines_;
    std::uint64_t line_ = 1;
};

class ContentWriter final : public Writer {
public:
    ContentWriter(Output& output, std::string_view ending) : output_{output}, ending_{ending} {}

    void write(const FlowFileView& flow_file, const core::Piece& piece) override {
        output_.write(flow_file.content);
        if (piece.last && !flow_file.content.ends_with(ending_)) output_.write(ending_);
    }

private:
    Output& output_;
    std::string_view ending_;
};

}  // namespace

std::unique_ptr<Reader> read_unframed(Input& input) {
    return std::make_unique<UnframedReader>(input);
}

std::unique_ptr<Writer> write_unframed(Output& output) {
    return std::make_unique<ContentWriter>(output, "");
}

std::unique_ptr<Reader> read_lines(Input& input) {
    return std::make_unique<LineReader>(input);
}

std::unique_ptr<Writer> write_lines(Output& output) {
    return std::make_unique<ContentWriter>(output, "\n");
}

}  // namespace s2s::cli
