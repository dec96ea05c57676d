#include <s2s/stream/letter.hpp>

#include <s2s/core/text.hpp>
#include <s2s/stream/time_text.hpp>
#include <s2s/stream/unit_id.hpp>

#include "numbers.hpp"

#include <algorithm>

namespace s2s::stream::letter {
namespace {

constexpr std::string_view magic = "NiFiFF3";
/// A length takes 2 bytes, or else these and then 4.
constexpr std::uint64_t long_form = 0xFFFF;
/// A notice must leave room for content in a topic with a low limit.
constexpr std::size_t longest_reason = 600;

/// Far above the attributes that any source passes on.
constexpr std::size_t longest_head = 1U << 30U;

[[noreturn]] void throw_altered() {
    throw Error{ErrorCode::bad_record, "it is not a whole FlowFile v3 package, so something has altered it."};
}

void append_length(std::string& bytes, std::uint64_t length) {
    append_number(bytes, std::min(length, long_form), 2);
    if (length >= long_form) append_number(bytes, length, 4);
}

std::optional<std::uint64_t> take_length(std::string_view& bytes) {
    const auto length = take_number(bytes, 2);
    return length == long_form ? take_number(bytes, 4) : length;
}

std::optional<std::string_view> take_text(std::string_view& bytes) {
    const auto length = take_length(bytes);
    if (!length || *length > bytes.size()) return std::nullopt;
    const auto text = bytes.substr(0, *length);
    bytes.remove_prefix(text.size());
    return text;
}

}  // namespace

void add(Batch& letters, const Batch& records, std::size_t index, const Cause& cause) {
    const auto record = records[index];
    const auto piece = core::piece_of(records);
    const auto when = format_time(cause.time);
    const auto why = core::printable(cause.error.what(), longest_reason);
    const auto whole = record_id(record, piece);
    const auto hex = to_hex(cause.salt == 0 ? whole : part_id(whole, cause.salt, {}));
    const auto notice = std::to_array<AttributeView>({{version, current_version},
                                                      {code, to_string(cause.error.code())},
                                                      {reason, why},
                                                      {route, cause.route},
                                                      {id, cause.salt == 0 ? cause.id : hex},
                                                      {time, when},
                                                      {digest, hex}});
    auto package = encode_head(record.attributes, piece ? piece->total : record.content.size());
    const auto head_size = package.size();
    if (piece && piece->offset > 0) {
        letters = core::make_piece(notice, head_size + piece->total, head_size + piece->offset, record.content);
        return;
    }
    package += record.content;
    if (piece) {
        letters = core::make_piece(notice, head_size + piece->total, 0, package);
    } else {
        letters.add(notice, package);
    }
}

std::optional<Notice> notice_in(const Attributes& attributes) {
    const auto found = attributes.get(version);
    if (!found) return std::nullopt;
    if (*found != current_version) {
        throw Error{ErrorCode::bad_record, "it is a dead letter of version " + core::in_quotes(*found) +
                                               ". Read it with the release that wrote it."};
    }
    const auto text = [&](std::string_view name) { return std::string{attributes.get(name).value_or("")}; };
    if (!unit_id_from(text(digest))) return std::nullopt;
    return Notice{text(route), text(id), text(code), text(reason), text(time), text(digest)};
}

std::string encode_head(const AttributesView& attributes, std::uint64_t content_size) {
    std::vector<AttributeView> sorted{attributes.begin(), attributes.end()};
    std::ranges::stable_sort(sorted, {}, &AttributeView::first);
    std::string bytes{magic};
    append_length(bytes, sorted.size());
    for (const auto& [name, value] : sorted) {
        for (const auto text : {name, value}) {
            append_length(bytes, text.size());
            bytes += text;
        }
    }
    append_number(bytes, content_size);
    return bytes;
}

std::optional<PackageHead> take_head(std::string_view& bytes) {
    if (!magic.starts_with(bytes.substr(0, magic.size()))) throw_altered();
    auto rest = bytes.substr(std::min(magic.size(), bytes.size()));
    const auto count = take_length(rest);
    if (!count) return std::nullopt;
    std::vector<AttributeView> attributes;
    while (attributes.size() < *count) {
        const auto name = take_text(rest);
        const auto value = name ? take_text(rest) : std::nullopt;
        if (!value) return std::nullopt;
        attributes.emplace_back(*name, *value);
    }
    const auto content_size = take_number(rest);
    if (!content_size) return std::nullopt;
    bytes = rest;
    // Unlike `Attributes::set`, this is not quadratic.
    Batch holder;
    holder.add(attributes, "");
    return PackageHead{holder[0].attributes.to_owned(), *content_size};
}

Batch Unpacker::add(std::string_view bytes) {
    if (done_) return {};
    buffer_ += bytes;
    if (!head_) {
        std::string_view rest = buffer_;
        head_ = take_head(rest);
        if (!head_ && buffer_.size() > longest_head) throw_altered();
        if (!head_) return {};
        const auto head_size = buffer_.size() - rest.size();
        if (head_size > package_size_ || head_->content_size != package_size_ - head_size) throw_altered();
        buffer_.erase(0, head_size);
    }
    const auto total = head_->content_size;
    const auto wanted = total <= max_whole_size_ ? total : std::min<std::uint64_t>(core::piece_size, total - offset_);
    if (buffer_.size() < wanted) return {};
    std::vector<AttributeView> attributes;
    for (const auto& [name, value] : head_->attributes) {
        if (keeps_(name)) attributes.emplace_back(name, value);
    }
    auto part = core::make_piece(attributes, total, offset_, std::string_view{buffer_}.substr(0, wanted));
    buffer_.erase(0, wanted);
    offset_ += wanted;
    done_ = offset_ == total;
    return part;
}

void Unpacker::finish() const {
    if (!done_) throw_altered();
}

}  // namespace s2s::stream::letter
