#include "wire/packet_writer.hpp"

#include <s2s/core/pieces.hpp>
#include <s2s/error.hpp>

#include "data/batch_access.hpp"

namespace s2s::core {
namespace {

constexpr std::size_t too_long_to_copy = 16U << 10U;
/// Short enough to be still in the cache, after the checksum, when the kernel copies it.
constexpr std::size_t longest_run = 256U << 10U;

}  // namespace

void PacketWriter::start(const Batch& batch) {
    const auto piece = piece_of(batch);
    const auto offset = piece ? piece->offset : 0;
    if (next_offset_ ? offset == 0 || offset != *next_offset_ : offset != 0) {
        throw Error{ErrorCode::misuse, "The pieces of a FlowFile must follow each other in order."};
    }
    next_offset_.reset();
    if (piece && !piece->last) next_offset_ = offset + batch[0].content.size();
    start(batch, 0, batch.size());
    if (offset != 0) rest_ = BatchAccess::packet(batch, index_++);
}

void PacketWriter::start(const Batch& batch, std::size_t first, std::size_t end) noexcept {
    batch_ = &batch;
    index_ = first;
    count_ = end;
}

std::string_view PacketWriter::next(std::string& out) {
    // Packets lie back to back, and one checksum over many costs far less than one for each.
    std::string_view taken;
    const auto take = [&](std::size_t at_most) {
        const auto run = rest_.substr(0, at_most);
        rest_.remove_prefix(run.size());
        taken = {taken.empty() ? run.begin() : taken.begin(), run.end()};
        return run;
    };
    std::string_view long_run;
    while (long_run.empty() && has_more() && out.size() < worth_a_write) {
        if (rest_.empty()) {
            if (std::exchange(separate_, true)) out += separator_;
            rest_ = BatchAccess::packet(*batch_, index_++);
        }
        if (compression_) {
            const auto plain = take(longest_written_block);
            append_block(plain, !rest_.empty() || next_offset_.has_value(), out);
        } else if (rest_.size() >= too_long_to_copy) {
            long_run = take(longest_run);
        } else {
            out += take(too_long_to_copy);
        }
    }
    checksum_.add(taken);
    return long_run;
}

void PacketWriter::check_complete() const {
    if (next_offset_) throw Error{ErrorCode::misuse, "A FlowFile has less content than its size says."};
}

}  // namespace s2s::core
