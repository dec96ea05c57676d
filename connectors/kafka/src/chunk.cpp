#include "chunk.hpp"

#include <s2s/core/pieces.hpp>

#include <charconv>

namespace s2s::kafka {
namespace {

constexpr std::string_view version = "1";

std::string_view take_field(std::string_view& text) {
    const auto field = text.substr(0, text.find(';'));
    text.remove_prefix(std::min(field.size() + 1, text.size()));
    return field;
}

std::optional<std::uint64_t> number_in(std::string_view text) {
    std::int64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc{} || end != text.data() + text.size() || number < 0) return std::nullopt;
    return number;
}

}  // namespace

std::string label_of(const Chunk& chunk) {
    return std::string{version} + ';' + stream::to_hex(chunk.set) + ';' + std::to_string(chunk.offset) + ';' +
           std::to_string(chunk.total);
}

std::optional<Chunk> chunk_of(const Record& record) {
    if (record.headers.empty() || record.headers.back().name != chunk_header) return std::nullopt;
    auto label = record.headers.back().value.value_or("");
    if (take_field(label) != version) return std::nullopt;
    const auto set = stream::unit_id_from(take_field(label));
    const auto offset = number_in(take_field(label));
    const auto total = number_in(label);
    const auto size = record.value.value_or("").size();
    if (!set || !offset || !total || size == 0 || *offset + size > *total) return std::nullopt;
    return Chunk{*set, *offset, *total, size};
}

bool Run::take(const Chunk& chunk, std::int64_t offset) noexcept {
    if (chunk.set != set || chunk.total != total || chunk.offset < begin || chunk.offset > end) return false;
    if (chunk.offset + chunk.size > end) {
        end = chunk.offset + chunk.size;
        last = offset;
    }
    return true;
}

Rereading::Rereading(const Run& run, HeaderFilter filter) noexcept
    : run_{run}, so_far_{run}, next_offset_{run.first}, maker_{std::move(filter)} {
    so_far_.end = run.begin;
}

Batch Rereading::take(const Record& record) {
    next_offset_ = record.offset + 1;
    const auto chunk = chunk_of(record);
    const auto before = so_far_.end;
    if (!chunk || record.offset > run_.last || !so_far_.take(*chunk, record.offset) || so_far_.end == before) return {};
    if (head_.empty()) {
        auto head = record;
        head.value = "";
        if (run_.is_whole()) {
            head.headers.pop_back();
            // It comes in the place of its last chunk, so a partition's offsets still rise.
            head.offset = run_.last;
        }
        maker_.append(head, head_);
    }
    const auto flow_file = head_[0];
    std::vector<AttributeView> attributes{flow_file.attributes.begin(), flow_file.attributes.end()};
    // No filter may hide that it is only a part.
    const auto label = label_of({run_.set, run_.begin, run_.total});
    if (!run_.is_whole() && !flow_file.attribute(chunk_header)) attributes.emplace_back(chunk_header, label);
    so_far_.end = std::min(so_far_.end, run_.end);
    return core::make_piece(attributes, run_.end - run_.begin, before - run_.begin,
                            record.value->substr(before - chunk->offset, so_far_.end - before));
}

}  // namespace s2s::kafka
