#pragma once

#include "formats/json.hpp"
#include "formats/schemas.hpp"

namespace s2s::records {

/// Cuts one FlowFile's content into records, however it was cut into pieces, and reads their fields.
class Splitter {
public:
    explicit Splitter(const Format& format) : max_record_size_{format.max_record_size} {}
    virtual ~Splitter() = default;

    /// The run must last until `next` gives nothing.
    void feed(std::string_view run, bool last);

    /// Valid until the next call. Nothing once more must be fed, or at the end. A `bad_record` or `too_large` here is
    /// the fault of all the `rest`. After any other `Error`, call it again.
    std::optional<std::string_view> next();

    /// Null for a format with no fields. Throws what is the fault of this record alone.
    virtual Node* parse(std::string_view record, Arena& arena) = 0;

    /// What must stand before a record for it to be read again, such as a CSV header.
    [[nodiscard]] virtual std::string head() const { return {}; }

    /// What was fed and not yet given, such that it can be read again, and what is still to be fed after it.
    [[nodiscard]] virtual std::string rest() const { return head().append(unread_); }

    /// On which the latest record, or the rest, begins. Zero for a format with no lines.
    [[nodiscard]] std::size_t line() const noexcept { return record_line_; }
    [[nodiscard]] const KnownSchema& schema() const noexcept { return schema_; }
    [[nodiscard]] virtual char separator() const noexcept { return '\0'; }

protected:
    /// Takes the next record from the unread bytes, if they hold all of it.
    virtual std::optional<std::string_view> scan() = 0;

    /// For text. Gives false until it can tell. Throws for UTF-16.
    bool pass_byte_order_mark();

    /// Moves past `size` bytes of text, of which the first `skipped` are no part of a record.
    std::string_view take_text(std::size_t skipped, std::size_t size);

    std::string_view unread_;
    bool is_last_ = false;
    KnownSchema schema_;
    std::size_t max_record_size_;

private:
    std::string carried_;
    bool has_begun_ = false;
    bool after_return_ = false;
    std::size_t line_ = 1;
    std::size_t record_line_ = 0;
};

/// What the splitters of one route share.
struct Reading {
    Format format;
    Schemas schemas;
    JsonParser json{};
};

/// `hints` must outlast it.
std::unique_ptr<Splitter> make_splitter(Reading& reading, const SchemaHints& hints);
std::unique_ptr<Splitter> make_csv_splitter(const Format& format);
std::unique_ptr<Splitter> make_avro_splitter(Reading& reading, const SchemaHints& hints);

/// A record alone, as a FlowFile of its format, given its splitter's `head`.
std::string alone(FormatType type, std::string_view head, std::string_view record);

[[noreturn]] void throw_too_large(std::size_t max_record_size);

}  // namespace s2s::records
