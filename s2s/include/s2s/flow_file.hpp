#pragma once

#include <s2s/export.h>

#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace s2s {

/// A name and a value that lie somewhere else.
using AttributeView = std::pair<std::string_view, std::string_view>;

/// A FlowFile's attributes: UTF-8 names and values, each name once, in the order in which they were first set.
class S2S_API Attributes {
public:
    using value_type = std::pair<std::string, std::string>;
    using const_iterator = std::vector<value_type>::const_iterator;
    using iterator = const_iterator;

    Attributes() = default;
    Attributes(std::initializer_list<value_type> attributes);

    void set(std::string_view name, std::string_view value);
    void erase(std::string_view name);
    [[nodiscard]] std::optional<std::string_view> get(std::string_view name) const;

    [[nodiscard]] const_iterator begin() const noexcept { return entries_.begin(); }
    [[nodiscard]] const_iterator end() const noexcept { return entries_.end(); }
    [[nodiscard]] std::size_t size() const noexcept { return entries_.size(); }
    [[nodiscard]] bool empty() const noexcept { return entries_.empty(); }

    /// Order does not count, as NiFi keeps none.
    bool operator==(const Attributes& other) const;

private:
    friend class AttributesView;
    std::vector<value_type> entries_;
};

/// A FlowFile that owns its data.
struct FlowFile {
    Attributes attributes{};
    std::string content{};

    [[nodiscard]] std::optional<std::string_view> attribute(std::string_view name) const {
        return attributes.get(name);
    }
    bool operator==(const FlowFile&) const = default;
};

/// The attributes of a FlowFile in a `Batch`, in wire order. NiFi never repeats a name; if a peer does, the last wins.
class S2S_API AttributesView {
public:
    class S2S_API iterator {
    public:
        using iterator_concept = std::forward_iterator_tag;
        using iterator_category = std::input_iterator_tag;
        using value_type = AttributeView;
        using reference = AttributeView;
        using pointer = void;
        using difference_type = std::ptrdiff_t;

        iterator() = default;
        AttributeView operator*() const noexcept;
        iterator& operator++() noexcept;
        iterator operator++(int) noexcept {
            auto before = *this;
            ++*this;
            return before;
        }
        bool operator==(const iterator&) const = default;

    private:
        friend class AttributesView;
        explicit iterator(const char* position) noexcept : position_{position} {}
        const char* position_ = nullptr;
    };
    using const_iterator = iterator;
    using value_type = AttributeView;

    AttributesView() = default;

    [[nodiscard]] std::optional<std::string_view> get(std::string_view name) const noexcept;
    [[nodiscard]] Attributes to_owned() const;

    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): `end` bounds it
    [[nodiscard]] iterator begin() const noexcept { return iterator{encoded_.data()}; }
    [[nodiscard]] iterator end() const noexcept { return iterator{encoded_.data() + encoded_.size()}; }
    [[nodiscard]] std::size_t size() const noexcept { return count_; }
    [[nodiscard]] bool empty() const noexcept { return count_ == 0; }

private:
    friend class Batch;
    AttributesView(std::string_view encoded, std::size_t count) noexcept : encoded_{encoded}, count_{count} {}
    std::string_view encoded_;
    std::size_t count_ = 0;
};

/// A FlowFile inside a `Batch`. It is valid until the batch is destroyed or added to; moving the batch keeps it valid.
struct FlowFileView {
    AttributesView attributes{};
    std::string_view content{};

    [[nodiscard]] std::optional<std::string_view> attribute(std::string_view name) const noexcept {
        return attributes.get(name);
    }
    [[nodiscard]] FlowFile to_owned() const { return {attributes.to_owned(), std::string{content}}; }
};

}  // namespace s2s
