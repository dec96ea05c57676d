#pragma once

#include <s2s/error.hpp>
#include <s2s/records.hpp>

#include <memory_resource>
#include <string_view>

// A record's fields, whatever its format. Numbers stay text, and so keep their digits.

namespace s2s::records {

inline constexpr std::size_t max_depth = 64;
inline constexpr std::size_t max_values = 500'000;

enum class Kind : std::uint8_t {
    null,
    boolean,
    number,
    text,
    cell,  ///< Text from a place that has no types, such as CSV, so it may be read as any.
    bytes,
    array,
    object,
};

struct Node {
    Kind kind = Kind::null;
    bool any_case = false;     ///< For an object whose keys are a CSV header.
    bool taken = false;        ///< By `map`.
    std::uint32_t branch = 0;  ///< Of its union, once it conforms to a schema.
    std::string_view key{};
    std::string_view text{};
    Node* first = nullptr;
    Node* last = nullptr;
    Node* next = nullptr;

    void append(Node& child) noexcept {
        (last != nullptr ? last->next : first) = &child;
        last = &child;
        child.next = nullptr;
    }

    template <class Predicate>
    void erase_if(Predicate is_unwanted) {
        auto* child = first;
        first = last = nullptr;
        while (child != nullptr) {
            auto& each = *child;
            child = each.next;
            if (!is_unwanted(each)) append(each);
        }
    }

    /// Most keys of equal length differ in their first byte, which spares a call to `memcmp`.
    [[nodiscard]] bool has_key(std::string_view wanted) const noexcept {
        return key.size() == wanted.size() && (key.empty() || (key.front() == wanted.front() && key == wanted));
    }

    /// Of repeated keys, the last counts.
    [[nodiscard]] Node* find(std::string_view wanted) const noexcept;
    [[nodiscard]] std::size_t size() const noexcept;
    [[nodiscard]] bool is_container() const noexcept { return kind >= Kind::array; }
};

/// Whether it is missing, null or an empty cell.
inline bool is_absent(const Node* node) noexcept {
    return node == nullptr || node->kind == Kind::null || (node->kind == Kind::cell && node->text.empty());
}

/// Throws `too_large`.
void check_limits(std::size_t values, std::size_t depth);

/// Holds the nodes and texts of one record at a time.
class Arena {
public:
    explicit Arena(std::size_t usual_size = 64U << 10U) : first_block_(usual_size) {}

    /// Throws `too_large` beyond `max_values`, with room for the copies that steps make.
    Node& make(Kind kind, std::string_view text = {}) {
        if (++values_ > 4 * max_values) check_limits(values_, 0);
        return *new (memory_.allocate(sizeof(Node), alignof(Node))) Node{.kind = kind, .text = text};
    }

    Node& copy(const Node& node);
    std::string_view keep(std::string_view text);
    void clear() noexcept;

    [[nodiscard]] std::size_t values() const noexcept { return values_; }

private:
    std::vector<std::byte> first_block_;
    std::pmr::monotonic_buffer_resource memory_{first_block_.data(), first_block_.size()};
    std::size_t values_ = 0;
};

[[noreturn]] void throw_bad_record(const std::string& why);
[[noreturn]] void refuse(const std::string& why);

/// The same error, told with its step or its line.
Error located(const std::string& place, const Error& error);

/// A new node with that value as the type, or null if it is none. Unless `strict`, text may be read as a number or a
/// boolean, and those as text. A cell always may.
Node* as_type(const Node& node, Type type, bool strict, Arena& arena);

/// Of a number, or of text that is one.
std::optional<long double> number_in(const Node& node);

}  // namespace s2s::records
