#pragma once

#include <s2s/stream/unit_id.hpp>

#include "mapping.hpp"

// A chunk is a record that has one run of a FlowFile's content, with all of its key and headers. Its last header is
// `s2s.chunk`, with the value `1;SET;OFFSET;TOTAL`, in which 1 is the version. The chunks of a set lie in one
// partition. They may repeat, be cut elsewhere when they do, and have other records between them.

namespace s2s::kafka {

struct Chunk {
    stream::UnitId set{};
    std::uint64_t offset = 0;  ///< Of its first byte in the content.
    std::uint64_t total = 0;
    std::uint64_t size = 0;

    bool operator==(const Chunk&) const = default;
};

/// The value of its header.
std::string label_of(const Chunk& chunk);

/// Nothing for an ordinary record, which is any whose last header is not as above.
std::optional<Chunk> chunk_of(const Record& record);

/// An unbroken stretch of one set's content, and where its chunks lie in their partition.
struct Run {
    stream::UnitId set{};
    std::uint64_t total = 0;
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
    std::int64_t first = 0;  ///< The offsets of records.
    std::int64_t last = 0;

    /// Still empty, until it has taken that chunk.
    static Run starting_with(const Chunk& chunk, std::int64_t offset) noexcept {
        return {chunk.set, chunk.total, chunk.offset, chunk.offset, offset, offset};
    }

    /// Whether the chunk belongs here. If so, the run now has all of its bytes.
    bool take(const Chunk& chunk, std::int64_t offset) noexcept;

    [[nodiscard]] bool is_whole() const noexcept { return begin == 0 && end == total; }
};

/// Makes the pieces of one FlowFile from the records of a run, as they are read a second time.
/// The FlowFile of a run that is not whole keeps the header `s2s.chunk`, and so is just a larger chunk.
class Rereading {
public:
    Rereading(const Run& run, HeaderFilter filter) noexcept;

    /// Takes each record from the run's first on. Gives the next piece, or an empty batch if the record adds nothing.
    Batch take(const Record& record);

    [[nodiscard]] bool is_done() const noexcept { return so_far_.end == run_.end; }

    /// Kafka no longer has all of the run.
    [[nodiscard]] bool has_failed() const noexcept { return !is_done() && next_offset_ > run_.last; }

private:
    Run run_;
    Run so_far_;
    std::int64_t next_offset_;
    FlowFileMaker maker_;
    Batch head_;  ///< One FlowFile, for its attributes.
};

}  // namespace s2s::kafka
