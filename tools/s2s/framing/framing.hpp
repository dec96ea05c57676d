#pragma once

#include "io/content.hpp"
#include "io/input.hpp"
#include "io/output.hpp"

#include <s2s/core/pieces.hpp>
#include <s2s/error.hpp>
#include <s2s/flow_file.hpp>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

// The ways in which FlowFiles lie in a run of bytes.

namespace s2s::cli {

/// The most that one line, or one JSON object, may take of memory.
inline constexpr std::size_t largest_text_record = 256U << 20U;

struct Record {
    Attributes attributes{};
    Content content{};
};

class Reader {
public:
    virtual ~Reader() = default;

    /// Gives nothing at the end. Throws `bad_record` for input that does not fit the framing.
    virtual std::optional<Record> next() = 0;

    /// Where the latest record starts: the input's name, then its line or number.
    [[nodiscard]] virtual std::string place() const = 0;

    [[nodiscard]] Error fault(const std::string& message) const {
        return {ErrorCode::bad_record, place() + ": " + message};
    }
};

class Writer {
public:
    virtual ~Writer() = default;

    /// A whole FlowFile, or one piece of it.
    virtual void write(const FlowFileView& flow_file, const core::Piece& piece) = 0;
    virtual void finish() {}
};

struct Framing {
    std::string_view name;
    std::unique_ptr<Reader> (*reader)(Input&);
    std::unique_ptr<Writer> (*writer)(Output&);
    bool has_attributes = false;
    bool writes_pieces = true;
};

/// The first is the default.
std::span<const Framing> framings() noexcept;

/// Throws `bad_config`.
const Framing& framing_named(std::string_view name);

}  // namespace s2s::cli
