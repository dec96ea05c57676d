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
    while (has_more() && out.size() < worth_a_write) {
        if (rest_.empty()) {
            if (std::exchange(separate_, true)) out += separator_;
            rest_ = BatchAccess::packet(*batch_, index_++);
        }
        if (compression_) {
            const auto plain = take(longest_written_block);
            append_block(plain, !rest_.empty() || next_offset_.has_value(), out);
        } else if (rest_.size() >= too_long_to_copy) {
            return take(longest_run);
        } else {
            out += take(too_long_to_copy);
        }
    }
    return {};
}

std::string_view PacketWriter::take(std::size_t at_most) noexcept {
    const auto taken = rest_.substr(0, at_most);
    rest_.remove_prefix(taken.size());
    checksum_.add(taken);
    return taken;
}

void PacketWriter::check_complete() const {
    if (next_offset_) throw Error{ErrorCode::misuse, "A FlowFile has less content than its size says."};
}

}  // namespace s2s::core
