#include "wire/stamp.hpp"

#include "data/batch_access.hpp"
#include "settings/address.hpp"
#include "wire/cursor.hpp"

#include <boost/algorithm/hex.hpp>

#include <array>

namespace s2s::core {
namespace {

/// The last is only taken away. In a topic it would make a record a part of some other FlowFile.
constexpr std::array<std::string_view, 4> own_names{"s2s.identity", "s2s.host", "s2s.address", "s2s.chunk"};

/// The escapes of docs/mapping.md count too, as they would become Kafka headers of these names.
bool is_own_name(std::string_view name) {
    if (!name.starts_with("s2s")) return false;
    const auto last_part = name.starts_with("s2s1:") ? name.substr(name.rfind(':') + 1) : name;
    return std::ranges::any_of(own_names, [&](std::string_view own) {
        return last_part == own || (last_part != name && last_part == boost::algorithm::hex_lower(std::string{own}));
    });
}

}  // namespace

Stamp::Stamp(const Caller& caller) {
    const std::array values{caller.identity, caller.host, Address{caller.host, caller.port}.text()};
    for (std::size_t index = 0; index < values.size(); ++index) {
        if (values.at(index).empty()) continue;
        for (const std::string_view text : {own_names.at(index), std::string_view{values.at(index)}}) {
            append_big(encoded_, static_cast<std::uint32_t>(text.size()));
            encoded_ += text;
        }
        ++count_;
    }
}

void Stamp::add_header(Batch& batch, std::string_view header) const {
    char* const start = BatchAccess::prepare(batch, header.size() + encoded_.size());
    char* out = start + sizeof(std::uint32_t);
    auto kept = count_;
    Cursor cursor{header};
    for (auto left = cursor.number<std::uint32_t>(); left > 0; --left) {
        const auto from = cursor.position();
        const auto name = cursor.bytes(cursor.number<std::uint32_t>());
        cursor.bytes(cursor.number<std::uint32_t>());
        if (is_own_name(name)) continue;
        out = std::ranges::copy(header.substr(from, cursor.position() - from), out).out;
        ++kept;
    }
    out = std::ranges::copy(encoded_, out).out;
    out = std::ranges::copy(header.substr(cursor.position()), out).out;
    store_big(start, kept);
    BatchAccess::add_prepared_header(batch, out - start);
}

}  // namespace s2s::core
