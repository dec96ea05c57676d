#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

// A compressed packet is a run of blocks: "SYNC", the plain size, the compressed size, one whole zlib stream, and a
// byte that says whether the packet has another block.

struct z_stream_s;

namespace s2s::core {

/// MiNiFi C++ refuses a block that is over 65,536 bytes even when compressed, and random bytes grow a little.
constexpr std::size_t longest_written_block = 65'000;

void append_block(std::string_view plain, bool more, std::string& out);

/// It inflates with zlib. ISA-L is faster, but is assembler, in which no sanitizer can watch a peer's bytes.
class BlockReader {
public:
    /// NiFi writes 65,536.
    static constexpr std::size_t max_block = 1U << 20U;

    struct Block {
        std::string_view plain;  ///< Valid until the next call.
        bool more;
    };

    BlockReader();
    ~BlockReader();

    /// Takes bytes from the front of `input`, up to the end of one block.
    std::optional<Block> read(std::string_view& input);
    [[nodiscard]] bool between_blocks() const noexcept { return block_.empty(); }
    [[nodiscard]] std::size_t memory() const noexcept;

private:
    bool gather(std::string_view& input, std::size_t size);

    std::unique_ptr<z_stream_s> zlib_;
    std::string block_;
    std::string plain_;
};

}  // namespace s2s::core
