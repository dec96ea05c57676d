#include <s2s/core/text.hpp>
#include <s2s/stream/letter.hpp>

#include "kafka/src/bookmark.hpp"
#include "kafka/src/chunk.hpp"
#include "parsers.hpp"
#include "stream/src/ledger_note.hpp"
#include "trips.hpp"

namespace s2s::test {
namespace {

bool check_ledger_note(std::string_view bytes) {
    const auto note = unless_refused([&] { return stream::decode_note(bytes); });
    require(!note || stream::encode(*note) == bytes, "a note has one form");
    return note.has_value();
}

bool check_letter(std::string_view bytes) {
    const auto record = unless_refused([&] { return unpack(bytes, bytes.size(), SIZE_MAX); });
    require(unless_refused([&] { return unpack(bytes, 5, 0); }) == record, "a letter is the same wherever it is cut");
    if (!record) return false;
    const auto notice = unless_refused([&] { return stream::letter::notice_in(record->attributes); });
    require(!notice || !*notice || (*notice)->digest.find('/') == std::string::npos, "a digest is safe in a path");
    return true;
}

bool is_escape(std::string_view bytes) {
    kafka::Scratch scratch;
    const auto value = kafka::escape_value(bytes, scratch);
    require(core::is_utf8(value) && kafka::unescape_value(value, scratch) == bytes, "an escaped value comes back");
    const auto name = kafka::unescape_name(kafka::escape_name({bytes, 2}, scratch), scratch);
    require(name && name->name == bytes && name->occurrence == 2, "an escaped name comes back");
    return kafka::unescape_name(bytes, scratch) || kafka::unescape_value(bytes, scratch) != bytes;
}

bool is_chunk_label(std::string_view label) {
    kafka::Record record{.value = "abc", .headers = {{kafka::chunk_header, label}}};
    const auto chunk = kafka::chunk_of(record);
    if (!chunk) return false;
    require(chunk->size <= chunk->total && chunk->offset <= chunk->total - chunk->size, "a chunk lies in its whole");
    const auto written = kafka::label_of(*chunk);
    record.headers.back().value = written;
    require(kafka::chunk_of(record) == chunk, "a label comes back");
    return true;
}

bool is_bookmark(std::string_view metadata) {
    const auto bookmark = kafka::Bookmark::from(5, metadata);
    require(!bookmark || kafka::Bookmark::from(5, bookmark->metadata()) == bookmark, "a bookmark comes back");
    return bookmark.has_value();
}

bool check_kafka_text(std::string_view bytes) {
    const bool escape = is_escape(bytes);
    const bool label = is_chunk_label(bytes);
    return is_bookmark(bytes) || escape || label;
}

std::string sample_letter() {
    const Batch records{{{{"uuid", "1"}}, "content"}};
    Batch letters;
    stream::letter::add(letters, records, 0, {"route", "1", Error{ErrorCode::too_large, "why"}, {}});
    return stream::letter::encode_head(letters[0].attributes, letters[0].content.size()).append(letters[0].content);
}

}  // namespace

std::vector<Parser> stored_parsers() {
    using stream::encode;
    return {
        {"ledger",
         check_ledger_note,
         {encode(stream::TakeoverNote{7}), encode(stream::EntryNote{1, {}, {{1}, {2}}}),
          encode(stream::ClosingNote{{1, 2}})}},
        {"letter", check_letter, {sample_letter()}},
        {"headers",
         check_kafka_text,
         {"s2s1:hex:00ff", "s2s1:null", "s2s1:2:s2s1:hex:fe", kafka::label_of({{1}, 10, 20}), "s2s1:9,5,7"}},
    };
}

}  // namespace s2s::test
