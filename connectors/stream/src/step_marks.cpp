#include <s2s/stream/step_marks.hpp>

#include <bit>

namespace s2s::stream {

Rows::Encoded Rows::encode() const noexcept {
    return std::bit_cast<Encoded>(*this);
}

std::optional<Rows> Rows::decode(std::string_view bytes) noexcept {
    Encoded encoded{};
    if (bytes.size() != encoded.size()) return std::nullopt;
    bytes.copy(encoded.data(), encoded.size());
    return std::bit_cast<Rows>(encoded);
}

void extend(std::vector<Rows>& runs, const Rows& rows) {
    if (!runs.empty() && runs.back().last + 1 == rows.first && runs.back().base == rows.base) {
        runs.back().last = rows.last;
    } else {
        runs.push_back(rows);
    }
}

UnitId block_id(const UnitId& base, std::uint64_t row, unsigned level) noexcept {
    // An odd factor spreads neighbours over the hash table, and gives no two the same result.
    auto spread = ((row >> (2 * level)) * 8 + level + 1) * 0x9E3779B97F4A7C15U;
    auto id = base;
    for (std::size_t index = 0; index < sizeof spread; ++index, spread >>= 8U) {
        id[index] ^= static_cast<std::uint8_t>(spread);
    }
    return id;
}

void append_blocks(const Rows& rows, std::vector<UnitId>& ids) {
    for (auto row = rows.first; row <= rows.last;) {
        unsigned level = 0;
        const auto fits = [&](std::uint64_t size) { return row % size == 0 && size - 1 <= rows.last - row; };
        while (level + 1 < block_levels && fits(std::uint64_t{4} << (2 * level))) ++level;
        ids.push_back(block_id(rows.base, row, level));
        row += std::uint64_t{1} << (2 * level);
    }
}

}  // namespace s2s::stream
