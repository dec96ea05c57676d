#include <s2s/stream/unit_id.hpp>

#include <s2s/core/crc32.hpp>

#include "numbers.hpp"

#include <openssl/evp.h>

#include <algorithm>
#include <charconv>
#include <stdexcept>
#include <vector>

namespace s2s::stream {
namespace {

void append_text(std::string& bytes, std::string_view text) {
    append_number(bytes, text.size());
    bytes += text;
}

UnitId digest_of(std::string_view bytes) {
    // Looking the algorithm up costs more than using it.
    static const EVP_MD* const sha256 = EVP_MD_fetch(nullptr, "SHA256", nullptr);
    std::array<std::uint8_t, EVP_MAX_MD_SIZE> digest{};
    if (EVP_Digest(bytes.data(), bytes.size(), digest.data(), nullptr, sha256, nullptr) != 1) {
        throw std::runtime_error{"OpenSSL cannot compute SHA-256."};
    }
    UnitId id{};
    std::copy_n(digest.begin(), id.size(), id.begin());
    return id;
}

/// What tells records apart goes in whole. Checksums only tell the copies of one record apart.
std::string describe(const AttributesView& attributes) {
    std::optional<std::string_view> uuid;
    std::string_view sender;
    std::uint64_t sum = 0;
    for (const auto& [name, value] : attributes) {
        if (name == "uuid") uuid = value;
        if (name == "s2s.identity") sender = value;
        // A sender's retry may come by another connection.
        if (name == "s2s.host" || name == "s2s.address") continue;
        sum += core::crc32_of(value, core::crc32_of(name, static_cast<std::uint32_t>(name.size())));
    }
    std::string bytes;
    bytes.reserve(128);
    append_number(bytes, sum);
    append_text(bytes, sender);
    if (uuid) {
        append_text(bytes, *uuid);
        return bytes;
    }
    std::vector<AttributeView> sorted{attributes.begin(), attributes.end()};
    std::ranges::sort(sorted);
    for (const auto& [name, value] : sorted) {
        append_text(bytes, name);
        append_text(bytes, value);
    }
    return bytes;
}

}  // namespace

UnitId unit_id(const FlowFileView& record, const std::optional<core::Piece>& piece) {
    const auto whole = record_id(record, piece);
    return piece ? part_id(whole, piece->offset, record.content) : whole;
}

UnitId record_id(const FlowFileView& record, const std::optional<core::Piece>& piece) {
    auto bytes = describe(record.attributes);
    append_number(bytes, piece ? piece->total : record.content.size());
    if (!piece) append_number(bytes, core::crc32_of(record.content), 4);
    return digest_of(bytes);
}

UnitId part_id(const UnitId& whole, std::uint64_t offset, std::string_view run) {
    std::string bytes{whole.begin(), whole.end()};
    append_number(bytes, offset);
    append_number(bytes, run.size());
    append_number(bytes, core::crc32_of(run), 4);
    return digest_of(bytes);
}

std::string to_hex(const UnitId& id) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string hex;
    for (const auto byte : id) hex.append({digits[byte >> 4U], digits[byte & 15U]});
    return hex;
}

std::optional<UnitId> unit_id_from(std::string_view hex) {
    UnitId id{};
    if (hex.size() != 2 * id.size()) return std::nullopt;
    for (std::size_t index = 0; index < id.size(); ++index) {
        const auto* pair = &hex[2 * index];
        if (std::from_chars(pair, pair + 2, id[index], 16).ptr != pair + 2) return std::nullopt;
    }
    return id;
}

}  // namespace s2s::stream
