#pragma once

#include <s2s/batch.hpp>

#include "wire/checksum.hpp"
#include "wire/compression.hpp"

namespace s2s::core {

/// Turns the batches and pieces of one transaction into the bytes to send.
class PacketWriter {
public:
    static constexpr std::size_t worth_a_write = 64U << 10U;

    /// `separator` goes between packets.
    PacketWriter(std::string_view separator, bool compression) noexcept
        : separator_{separator}, compression_{compression} {}

    /// The batch must live until `has_more` is false. Throws `misuse` for a piece out of order.
    void start(const Batch& batch);
    /// As `start`, for some of a batch of whole FlowFiles.
    void start(const Batch& batch, std::size_t first, std::size_t end) noexcept;
    [[nodiscard]] bool has_more() const noexcept { return !rest_.empty() || index_ < count_; }

    /// Copies small packets to `out`, until that is worth a write. A long run is not copied but returned, and is
    /// to be sent after `out`.
    [[nodiscard]] std::string_view next(std::string& out);

    /// Throws `misuse` if a FlowFile still lacks content.
    void check_complete() const;
    [[nodiscard]] std::string checksum() const { return checksum_.text(); }

private:
    std::string_view separator_;
    bool compression_;
    Checksum checksum_;
    const Batch* batch_ = nullptr;
    std::size_t index_ = 0;
    std::size_t count_ = 0;
    std::string_view rest_;
    bool separate_ = false;
    std::optional<std::uint64_t> next_offset_;  ///< Set while a FlowFile in pieces is unfinished.
};

}  // namespace s2s::core
