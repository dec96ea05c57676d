#include <s2s/batch.hpp>
#include <s2s/core/pieces.hpp>
#include <s2s/error.hpp>

#include "data/batch_access.hpp"
#include "data/spare_buffers.hpp"

#include <utility>

namespace s2s {

using core::BatchAccess;

Batch::Batch(std::initializer_list<FlowFile> flow_files) : Batch() {
    for (const auto& flow_file : flow_files) add(flow_file);
}

Batch::Batch(const std::vector<FlowFile>& flow_files) : Batch() {
    for (const auto& flow_file : flow_files) add(flow_file);
}

Batch::Batch(Batch&& other) noexcept {
    *this = std::move(other);
}

Batch& Batch::operator=(Batch&& other) noexcept {
    if (this == &other) return *this;
    core::release_buffer(data_, capacity_);
    data_ = std::exchange(other.data_, nullptr);
    used_ = std::exchange(other.used_, 0);
    capacity_ = std::exchange(other.capacity_, 0);
    index_ = std::exchange(other.index_, {});
    content_offset_ = std::exchange(other.content_offset_, 0);
    return *this;
}

Batch::~Batch() {
    core::release_buffer(data_, capacity_);
}

void Batch::add(const FlowFile& flow_file) {
    BatchAccess::add(*this, flow_file.attributes, flow_file.content.size(), flow_file.content);
}

void Batch::add(std::span<const AttributeView> attributes, std::string_view content) {
    BatchAccess::add(*this, attributes, content.size(), content);
}

void Batch::add_copy(const FlowFileView& flow_file) {
    BatchAccess::add(*this, flow_file.attributes, flow_file.content.size(), flow_file.content);
}

FlowFileView Batch::operator[](std::size_t index) const noexcept {
    const char* start = data_ + index_[index].start;
    const char* content = data_ + index_[index].content;
    const std::string_view encoded{start + sizeof(std::uint32_t), content - sizeof(std::uint64_t)};
    return {AttributesView{encoded, core::load_big<std::uint32_t>(start)},
            std::string_view{content, data_ + BatchAccess::end_of(*this, index)}};
}

void Batch::reserve(std::size_t bytes) {
    if (bytes <= capacity_) return;
    data_ = core::resize_buffer(data_, bytes);
    capacity_ = bytes;
}

namespace core {

void BatchAccess::check_header_size(std::size_t size) {
    if (size > std::size_t{std::numeric_limits<std::int32_t>::max()}) {
        throw Error{ErrorCode::too_large, "A FlowFile's attributes are over 2 GB. Put large data in its content."};
    }
}

void BatchAccess::trim(Batch& batch) {
    if (batch.used_ == 0 || room(batch) <= batch.used_) return;
    batch.data_ = resize_buffer(batch.data_, batch.used_);
    batch.capacity_ = batch.used_;
}

std::optional<Piece> piece_of(const Batch& batch) noexcept {
    if (batch.size() != 1) return std::nullopt;
    const auto total = BatchAccess::announced_size(batch, 0);
    const auto offset = BatchAccess::content_offset(batch);
    const auto run = batch[0].content.size();
    if (offset == 0 && run == total) return std::nullopt;
    return Piece{.offset = offset, .total = total, .last = offset + run == total};
}

Batch make_piece(std::span<const AttributeView> attributes, std::uint64_t total, std::uint64_t offset,
                 std::string_view run) {
    Batch piece;
    BatchAccess::add(piece, attributes, total, run);
    BatchAccess::set_content_offset(piece, offset);
    return piece;
}

std::size_t memory_of(const Batch& batch) noexcept {
    return BatchAccess::memory(batch);
}

}  // namespace core
}  // namespace s2s
