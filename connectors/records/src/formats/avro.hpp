#pragma once

#include "formats/schema.hpp"

// Avro's binary encoding.

namespace s2s::records {

inline constexpr std::string_view avro_magic = "Obj\x01";
inline constexpr std::size_t avro_sync_size = 16;

void append_long(std::int64_t number, std::string& out);

/// Nothing, if the bytes end inside it. Throws `bad_record`.
std::optional<std::int64_t> take_long(std::string_view& bytes);

/// Removes one record from the front of `bytes`. Its texts lie there. Throws `bad_record` or `too_large`.
Node& take_avro(std::string_view& bytes, const Schema& schema, Arena& arena);

/// For a tree that `conform` has made with this schema.
void write_avro(const Node& node, const Schema& schema, std::string& out);

/// What a container file with no compression begins with. It ends with its sync marker, which follows from the schema,
/// so that equal records give equal bytes.
std::string avro_file_head(const Schema& schema);

/// Adds a block of encoded records to a file that has at least its head.
void append_avro_block(std::string_view records, std::size_t count, std::string& file);

}  // namespace s2s::records
