#pragma once

#include <s2s/export.h>
#include <s2s/flow_file.hpp>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <span>
#include <string_view>
#include <vector>

namespace s2s {

namespace core {
class BatchAccess;
}

/// FlowFiles in one buffer, laid out as they travel, so that nothing is allocated for each. It can only be moved.
class S2S_API Batch {
public:
    class iterator {
    public:
        using iterator_concept = std::forward_iterator_tag;
        using iterator_category = std::input_iterator_tag;
        using value_type = FlowFileView;
        using reference = FlowFileView;
        using pointer = void;
        using difference_type = std::ptrdiff_t;

        iterator() = default;
        iterator(const Batch& batch, std::size_t index) noexcept : batch_{&batch}, index_{index} {}
        FlowFileView operator*() const noexcept { return (*batch_)[index_]; }
        iterator& operator++() noexcept {
            ++index_;
            return *this;
        }
        iterator operator++(int) noexcept { return {*batch_, index_++}; }
        bool operator==(const iterator&) const = default;

    private:
        const Batch* batch_ = nullptr;
        std::size_t index_ = 0;
    };
    using const_iterator = iterator;
    using value_type = FlowFileView;

    Batch() noexcept = default;
    Batch(std::initializer_list<FlowFile> flow_files);
    Batch(const std::vector<FlowFile>& flow_files);
    Batch(Batch&& other) noexcept;
    Batch& operator=(Batch&& other) noexcept;
    Batch(const Batch&) = delete;
    Batch& operator=(const Batch&) = delete;
    ~Batch();

    /// Each copies what it is given, which must not lie in this batch.
    void add(const FlowFile& flow_file);
    void add(std::span<const AttributeView> attributes, std::string_view content);
    void add_copy(const FlowFileView& flow_file);

    FlowFileView operator[](std::size_t index) const noexcept;
    [[nodiscard]] iterator begin() const noexcept { return {*this, 0}; }
    [[nodiscard]] iterator end() const noexcept { return {*this, size()}; }
    [[nodiscard]] std::size_t size() const noexcept { return index_.size(); }
    [[nodiscard]] bool empty() const noexcept { return index_.empty(); }

    /// The size of attributes and content together, as sent without compression.
    [[nodiscard]] std::size_t bytes() const noexcept { return used_; }
    void reserve(std::size_t bytes);

private:
    friend class core::BatchAccess;

    struct Entry {
        std::size_t start;
        std::size_t content;
    };

    char* data_ = nullptr;
    std::size_t used_ = 0;
    std::size_t capacity_ = 0;
    std::vector<Entry> index_;
    std::uint64_t content_offset_ = 0;
};

}  // namespace s2s
