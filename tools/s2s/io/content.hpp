#pragma once

#include "io/file.hpp"

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace s2s::cli {

/// What a FlowFile carries: bytes in memory, or a stretch of a file. It can be read many times, for retries.
class Content {
public:
    /// Larger content is left on disk where it can be, and is sent in a transaction of its own.
    static constexpr std::size_t largest_small = 4U << 20U;

    Content() = default;
    explicit Content(std::string bytes) noexcept : bytes_{std::move(bytes)}, size_{bytes_.size()} {}
    Content(File file, std::uint64_t offset, std::uint64_t size);

    /// Moves to a temporary file on passing `largest_small`.
    void append(std::string_view bytes);

    [[nodiscard]] std::uint64_t size() const noexcept { return size_; }
    [[nodiscard]] bool is_small() const noexcept { return !file_ && size_ <= largest_small; }

    /// Only for content that is small.
    [[nodiscard]] std::string_view bytes() const noexcept { return bytes_; }

    void for_each_run(const std::function<void(std::string_view)>& use) const;

private:
    std::string bytes_;
    std::unique_ptr<File> file_;
    std::uint64_t offset_ = 0;
    std::uint64_t size_ = 0;
};

}  // namespace s2s::cli
