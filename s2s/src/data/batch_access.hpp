#pragma once

#include <s2s/batch.hpp>
#include <s2s/core/pieces.hpp>

#include "data/big_endian.hpp"

#include <algorithm>
#include <limits>

namespace s2s::core {

/// The inside of a batch. Its buffer holds packets back to back: an attribute count, each name and value behind its
/// length, the content's length, and the content. A piece has the whole header and only a run of the content.
class BatchAccess {
public:
    /// Room for at least `bytes` more. What is written there counts after `advance`.
    static char* prepare(Batch& batch, std::size_t bytes) {
        if (batch.capacity_ - batch.used_ < bytes) batch.reserve(std::max(batch.used_ + bytes, batch.capacity_ * 2));
        return batch.data_ + batch.used_;
    }
    static void advance(Batch& batch, std::size_t bytes) noexcept { batch.used_ += bytes; }
    static std::size_t room(const Batch& batch) noexcept { return batch.capacity_ - batch.used_; }

    /// Gives back room that is more than what is used.
    static void trim(Batch& batch);

    static void append(Batch& batch, std::string_view bytes) {
        std::copy_n(bytes.data(), bytes.size(), prepare(batch, bytes.size()));
        advance(batch, bytes.size());
    }

    /// Starts a packet from a header that is already in wire form and has been checked.
    static void add_header(Batch& batch, std::string_view header) {
        std::ranges::copy(header, prepare(batch, header.size()));
        add_prepared_header(batch, header.size());
    }

    template <class Pairs>
    static std::size_t header_size(const Pairs& attributes) {
        std::size_t size = sizeof(std::uint32_t) + sizeof(std::uint64_t);
        for (const auto& [name, value] : attributes) size += 2 * sizeof(std::uint32_t) + name.size() + value.size();
        check_header_size(size);
        return size;
    }

    template <class Pairs>
    static void add(Batch& batch, const Pairs& attributes, std::uint64_t total, std::string_view content) {
        const auto header_size = BatchAccess::header_size(attributes);
        char* out = prepare(batch, header_size + content.size());
        batch.index_.push_back({batch.used_, batch.used_ + header_size});
        out = store_big(out, static_cast<std::uint32_t>(attributes.size()));
        for (const auto& [name, value] : attributes) out = store_text(store_text(out, name), value);
        std::copy_n(content.data(), content.size(), store_big(out, total));
        advance(batch, header_size + content.size());
    }

    static void set_content_offset(Batch& batch, std::uint64_t offset) noexcept { batch.content_offset_ = offset; }
    static std::uint64_t content_offset(const Batch& batch) noexcept { return batch.content_offset_; }

    static std::uint64_t announced_size(const Batch& batch, std::size_t index) noexcept {
        return load_big<std::uint64_t>(batch.data_ + batch.index_[index].content - sizeof(std::uint64_t));
    }

    /// The bytes that travel for one FlowFile. Only the first piece sends the header.
    static std::string_view packet(const Batch& batch, std::size_t index) noexcept {
        const auto& entry = batch.index_[index];
        return {batch.data_ + (batch.content_offset_ == 0 ? entry.start : entry.content),
                batch.data_ + end_of(batch, index)};
    }

    /// All packets of a batch that is not empty.
    static std::string_view packets(const Batch& batch) noexcept {
        return {packet(batch, 0).data(), batch.data_ + batch.used_};  // NOLINT(*-data-usage): it has an end
    }

    static std::size_t end_of(const Batch& batch, std::size_t index) noexcept {
        return index + 1 < batch.index_.size() ? batch.index_[index + 1].start : batch.used_;
    }

    static std::size_t memory(const Batch& batch) noexcept {
        return batch.capacity_ + batch.index_.capacity() * sizeof(Batch::Entry);
    }

    /// Without the room that it has not touched yet.
    static std::size_t memory_in_use(const Batch& batch) noexcept {
        return batch.used_ + batch.index_.size() * sizeof(Batch::Entry);
    }

    /// Starts a packet from a header that was written to what `prepare` gave.
    static void add_prepared_header(Batch& batch, std::size_t size) {
        batch.index_.push_back({batch.used_, batch.used_ + size});
        advance(batch, size);
    }

    static char* store_text(char* out, std::string_view text) noexcept {
        return std::copy_n(text.data(), text.size(), store_big(out, static_cast<std::uint32_t>(text.size())));
    }

private:
    static void check_header_size(std::size_t size);
};

}  // namespace s2s::core
