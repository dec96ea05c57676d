#pragma once

#include "value.hpp"

#include <deque>

namespace s2s::records {

/// An Avro schema. Avro's C library cannot read a file in pieces, and drops logical types and defaults.
class Schema {
public:
    enum class Shape { null, primitive, bytes, fixed, enumeration, array, map, record, choice };
    enum class Logical { none, decimal, date, millis, micros };

    struct Part;

    struct Field {
        std::string name;
        const Part* type;
        const Node* fallback;
        std::size_t fallback_size;  ///< As JSON.
    };

    struct Part {
        Shape shape = Shape::null;
        Type primitive = Type::string;
        Logical logical = Logical::none;
        std::size_t size = 0;  ///< Of a fixed.
        std::size_t precision = 0;
        std::size_t scale = 0;
        std::vector<std::string> symbols{};
        std::vector<Field> fields{};
        std::vector<const Part*> parts{};  ///< A union's branches, or the one type of items.
    };

    /// Throws `bad_record`.
    explicit Schema(std::string_view json);

    [[nodiscard]] const Part& root() const noexcept { return *root_; }

    /// As it was given, on one line.
    [[nodiscard]] const std::string& text() const noexcept { return text_; }
    [[nodiscard]] std::size_t digest() const noexcept { return digest_; }

private:
    const Part& read(const Node& node, const std::string& space);
    const Part& read_named(std::string_view name, const std::string& space);
    void read_fields(const Node& node, const std::string& space, Part& record);

    Arena arena_{1024};
    std::deque<Part> parts_;
    std::map<std::string, const Part*> named_;
    const Part* root_ = nullptr;
    std::string text_;
    std::size_t digest_ = 0;
};

/// What a schema adds to one record: names, symbols, defaults and the digits of decimals. They come again with each
/// value, so a few bytes could otherwise be written as gigabytes.
class Growth {
public:
    /// Throws `too_large`.
    void add(std::size_t bytes) {
        bytes_ += bytes;
        if (bytes_ > most) throw_too_much();
    }

private:
    static constexpr std::size_t most = 64U << 20U;

    [[noreturn]] static void throw_too_much();

    std::size_t bytes_ = 0;
};

/// A new tree with the schema's fields, order and types, and each union's branch chosen. Throws `bad_record`.
Node& conform(const Node& node, const Schema& schema, Arena& arena);

}  // namespace s2s::records
