#include "wire/packet_reader.hpp"

#include <s2s/core/pieces.hpp>
#include <s2s/core/sendable.hpp>
#include <s2s/core/units.hpp>

#include "data/batch_access.hpp"
#include "wire/messages.hpp"

namespace s2s::core {
namespace {

constexpr std::size_t length_size = sizeof(std::int32_t);
constexpr std::size_t content_length_size = sizeof(std::int64_t);

}  // namespace

PacketReader::PacketReader(const Options& options) : options_{options} {}

bool PacketReader::between_packets() const noexcept {
    return header_.empty() && content_left_ == 0 && (!blocks_ || blocks_->between_blocks());
}

std::size_t PacketReader::memory() const noexcept {
    return BatchAccess::memory_in_use(filling_) + header_.capacity() + (blocks_ ? blocks_->memory() : 0);
}

Batch PacketReader::take() {
    // NiFi may have had less than was likely, and whoever holds the batch is charged for its room.
    if (options_.whole && options_.asked_for) BatchAccess::trim(filling_);
    if (full_.empty()) return std::move(filling_);
    auto oldest = std::move(full_.front());
    full_.pop_front();
    return oldest;
}

bool PacketReader::read(std::string_view& input) {
    if (!options_.compression) return read_plain(input);
    if (!blocks_) blocks_ = std::make_unique<BlockReader>();
    // One block a call, or a little input could inflate to many batches before anyone takes one.
    auto block = blocks_->read(input);
    if (!block) return false;
    const bool ended = read_plain(block->plain);
    if (!block->plain.empty() || ended == block->more)
        throw_protocol_error("compressed blocks that are not one packet");
    return ended;
}

bool PacketReader::read_plain(std::string_view& input) {
    const auto before = input;
    const bool has_header = content_left_ > 0 || read_header(input);
    while (content_left_ > 0 && !input.empty()) read_content(input);
    checksum_.add(before.substr(0, before.size() - input.size()));
    if (!has_header || content_left_ > 0) return false;
    header_.clear();
    return true;
}

bool PacketReader::read_header(std::string_view& input) {
    if (header_.empty()) {
        if (const auto size = known_header_size(input); size <= input.size()) {
            begin_packet(input.substr(0, size));
            input.remove_prefix(size);
            return true;
        }
        header_ = std::exchange(input, {});
        return false;
    }
    for (auto size = known_header_size(header_); header_.size() < size; size = known_header_size(header_)) {
        if (input.empty()) return false;
        const auto taken = input.substr(0, size - header_.size());
        header_ += taken;
        input.remove_prefix(taken.size());
    }
    begin_packet(header_);
    return true;
}

/// The header is complete once it has this many bytes. Each call goes on from where the last one stopped.
std::size_t PacketReader::known_header_size(std::string_view header) {
    if (scanned_ == 0) {
        if (header.size() < length_size) return length_size;
        const auto count = load_big<std::uint32_t>(header.data());  // NOLINT(*-data-usage): the type is the size
        if (count > max_attribute_count)
            throw_protocol_error("a FlowFile with " + std::to_string(count) + " attributes");
        strings_left_ = std::size_t{2} * count;
        scanned_ = length_size;
    }
    for (; strings_left_ > 0; --strings_left_) {
        if (header.size() < scanned_ + length_size) return scanned_ + length_size;
        const auto length = load_big<std::int32_t>(header.data() + scanned_);
        if (length < 0) throw_protocol_error("an attribute of negative length");
        scanned_ += length_size + static_cast<std::size_t>(length);
        if (scanned_ > options_.limits.attributes_size) {
            throw Error{ErrorCode::too_large, "A FlowFile's attributes are over " +
                                                  format_size(options_.limits.attributes_size) +
                                                  ". Raise limits.attributes_size, or shorten them in NiFi."};
        }
    }
    return scanned_ + content_length_size;
}

void PacketReader::begin_packet(std::string_view header) {
    const auto size = load_big<std::int64_t>(header.data() + header.size() - content_length_size);
    if (size < 0) throw_protocol_error("content of negative length");
    scanned_ = 0;
    content_size_ = content_left_ = static_cast<std::uint64_t>(size);
    const auto packet_size = header.size() + content_size_;
    in_pieces_ = !options_.whole && content_size_ > piece_size;

    if (content_size_ > options_.max_content) {
        throw Error{ErrorCode::too_large, "A FlowFile of " + format_size(content_size_) + " is over the " +
                                              format_size(options_.max_content) +
                                              " of the server's limits.content_size. Raise that, or split it."};
    }
    if (options_.stamp != nullptr) return options_.stamp->add_header(filling_, header);
    if (options_.whole) {
        if (filling_.bytes() + packet_size > options_.limits.receive_size) {
            throw Error{ErrorCode::too_large,
                        "A FlowFile of " + format_size(content_size_) + " takes the batch over " +
                            format_size(options_.limits.receive_size) +
                            ". Receive it as a stream, or raise limits.receive_size. NiFi keeps it."};
        }
    } else if (!filling_.empty() && filling_.bytes() + packet_size > piece_size) {
        full_.push_back(std::exchange(filling_, {}));
    }

    if (in_pieces_) {
        if (header_.empty()) header_ = header;
        return;
    }
    if (!options_.whole && BatchAccess::room(filling_) < packet_size) {
        filling_.reserve(std::max(filling_.bytes() + packet_size, std::min(2 * filling_.bytes(), piece_size)));
    }
    if (options_.whole && BatchAccess::room(filling_) < packet_size) filling_.reserve(likely_size(packet_size));
    BatchAccess::add_header(filling_, header);
}

/// Once a batch has begun in earnest. Growing by doubling would copy it, and touch twice the pages.
std::size_t PacketReader::likely_size(std::size_t packet_size) const noexcept {
    constexpr std::size_t earnest = 32U << 10U;
    constexpr std::uint64_t most = 16U << 20U;
    if (!options_.asked_for || filling_.bytes() < earnest) return 0;
    const auto by_count =
        std::min<std::uint64_t>(options_.asked_for->count, most) * (filling_.bytes() / filling_.size());
    const auto likely =
        std::min({by_count, options_.asked_for->size, most}) * 9 / 8 + std::min<std::uint64_t>(packet_size, most);
    return likely >= 2 * filling_.bytes() ? std::min(likely, options_.limits.receive_size) : 0;
}

void PacketReader::begin_piece() {
    filling_.reserve(header_.size() + std::min<std::uint64_t>(content_left_, piece_size));
    BatchAccess::add_header(filling_, header_);
    BatchAccess::set_content_offset(filling_, content_size_ - content_left_);
}

void PacketReader::read_content(std::string_view& input) {
    if (in_pieces_ && filling_.empty()) begin_piece();
    const auto wanted = in_pieces_ ? BatchAccess::room(filling_) : content_left_;
    const auto run = input.substr(0, wanted);
    BatchAccess::append(filling_, run);
    input.remove_prefix(run.size());
    content_left_ -= run.size();
    if (in_pieces_ && run.size() == wanted) full_.push_back(std::exchange(filling_, {}));
}

}  // namespace s2s::core
