#pragma once

#include <s2s/batch.hpp>
#include <s2s/options.hpp>

#include "wire/checksum.hpp"
#include "wire/compression.hpp"
#include "wire/stamp.hpp"

#include <deque>

namespace s2s::core {

/// Turns the bytes of one transaction, cut anywhere, into batches and pieces. Beyond one batch's worth, it allocates
/// only for bytes that have arrived, whatever length they announce.
class PacketReader {
public:
    struct Options {
        ClientLimits limits{};
        bool compression = false;
        bool whole = false;  ///< One batch, with no pieces.
        std::uint64_t max_content = UINT64_MAX;
        const Stamp* stamp = nullptr;            ///< Only with `whole`.
        std::optional<BatchLimits> asked_for{};  ///< Tells how large a whole batch is likely to get.
    };

    explicit PacketReader(const Options& options);

    /// Takes bytes from the front of `input`, up to the end of one packet. Returns whether it got there.
    bool read(std::string_view& input);
    [[nodiscard]] bool between_packets() const noexcept;

    [[nodiscard]] bool has_full_batch() const noexcept { return !full_.empty(); }

    /// The oldest full batch or else, at the end of the transaction, what is left.
    Batch take();
    [[nodiscard]] bool empty() const noexcept { return full_.empty() && filling_.empty(); }

    /// About what it holds, if it makes one batch.
    [[nodiscard]] std::size_t memory() const noexcept;

    [[nodiscard]] std::string checksum() const { return checksum_.text(); }

private:
    bool read_plain(std::string_view& input);
    bool read_header(std::string_view& input);
    std::size_t known_header_size(std::string_view header);
    void begin_packet(std::string_view header);
    [[nodiscard]] std::size_t likely_size(std::size_t packet_size) const noexcept;
    void begin_piece();
    void read_content(std::string_view& input);

    Options options_;
    std::unique_ptr<BlockReader> blocks_;
    Checksum checksum_;
    std::deque<Batch> full_;
    Batch filling_;

    std::string header_;  ///< One that came in parts, or that every piece repeats.
    std::size_t scanned_ = 0;
    std::size_t strings_left_ = 0;

    bool in_pieces_ = false;
    std::uint64_t content_size_ = 0;
    std::uint64_t content_left_ = 0;
};

}  // namespace s2s::core
