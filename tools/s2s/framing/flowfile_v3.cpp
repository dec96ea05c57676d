// NiFi's FlowFile Stream, v3. Each FlowFile is the magic, a count of attributes, each name and value behind its length,
// the content's length in 8 bytes, and the content. A count or a length takes 2 bytes, or FF FF and then 4.
// All numbers are big-endian.

#include "framing/formats.hpp"

#include <s2s/core/sendable.hpp>
#include <s2s/core/units.hpp>
#include <s2s/options.hpp>

namespace s2s::cli {
namespace {

constexpr std::string_view magic = "NiFiFF3";
constexpr std::uint64_t long_form = 0xFFFF;

class PackageReader final : public Reader {
public:
    explicit PackageReader(Input& input) : input_{input} {}

    std::optional<Record> next() override {
        if (input_.peek().empty()) return std::nullopt;
        ++number_;
        start_ = input_.consumed();
        if (!input_.peek(magic.size()).starts_with(magic)) {
            throw fault(
                "this does not start with NiFiFF3, so it is not a FlowFile v3 package, or was altered as text.");
        }
        input_.skip(magic.size());

        Record record{.attributes = take_attributes()};
        const auto size = take_number(8);
        record.content = input_.take(size);
        if (record.content.size() < size) throw cut_short();
        return record;
    }

    [[nodiscard]] std::string place() const override {
        return input_.label() + ", FlowFile " + std::to_string(number_) + " at byte " + std::to_string(start_);
    }

private:
    [[nodiscard]] Error cut_short() const {
        return fault("the input ends inside this FlowFile. It was cut short, or altered as text.");
    }

    std::string_view take(std::size_t size) {
        const auto bytes = input_.peek(size).substr(0, size);
        if (bytes.size() < size) throw cut_short();
        input_.skip(size);
        return bytes;
    }

    std::uint64_t take_number(std::size_t width) {
        std::uint64_t number = 0;
        for (const char byte : take(width)) number = number << 8U | static_cast<unsigned char>(byte);
        return number;
    }

    std::uint64_t take_length() {
        const auto length = take_number(2);
        return length == long_form ? take_number(4) : length;
    }

    std::string take_text() {
        constexpr auto largest = ClientLimits{}.attributes_size;
        const auto length = take_length();
        if (input_.consumed() - start_ + length > largest) {
            throw fault("its attributes claim over " + core::format_size(largest) + ". The package may be damaged.");
        }
        return std::string{take(length)};
    }

    Attributes take_attributes() {
        const auto count = take_length();
        if (count > core::max_attribute_count) {
            throw fault("it claims " + std::to_string(count) + " attributes, and NiFi takes at most " +
                        std::to_string(core::max_attribute_count) + ". The package may be damaged.");
        }
        Attributes attributes;
        for (std::uint64_t index = 0; index < count; ++index) {
            const auto name = take_text();
            attributes.set(name, take_text());
        }
        return attributes;
    }

    Input& input_;
    std::uint64_t number_ = 0;
    std::uint64_t start_ = 0;
};

class PackageWriter final : public Writer {
public:
    explicit PackageWriter(Output& output) : output_{output} {}

    void write(const FlowFileView& flow_file, const core::Piece& piece) override {
        if (piece.offset == 0) {
            output_.write(magic);
            write_length(flow_file.attributes.size());
            for (const auto& [name, value] : flow_file.attributes) {
                write_text(name);
                write_text(value);
            }
            write_number(piece.total, 8);
        }
        output_.write(flow_file.content);
    }

private:
    void write_number(std::uint64_t number, std::size_t width) {
        std::string bytes;
        while (width-- > 0) bytes += static_cast<char>(number >> (8 * width));
        output_.write(bytes);
    }

    void write_length(std::uint64_t length) {
        if (length < long_form) return write_number(length, 2);
        write_number(long_form, 2);
        write_number(length, 4);
    }

    void write_text(std::string_view text) {
        write_length(text.size());
        output_.write(text);
    }

    Output& output_;
};

}  // namespace

std::unique_ptr<Reader> read_flowfile_v3(Input& input) {
    return std::make_unique<PackageReader>(input);
}

std::unique_ptr<Writer> write_flowfile_v3(Output& output) {
    return std::make_unique<PackageWriter>(output);
}

}  // namespace s2s::cli
