#include "formats/avro.hpp"
#include "formats/splitter.hpp"

#include <s2s/core/text.hpp>

#include <snappy-c.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

namespace s2s::records {
namespace {

constexpr std::size_t confluent_head_size = 5;

[[noreturn]] void throw_damaged() {
    throw_bad_record("the Avro file is damaged or cut short.");
}

std::optional<std::string_view> take_counted(std::string_view& bytes) {
    const auto size = take_long(bytes);
    if (size && *size < 0) throw_damaged();
    if (!size || *size > std::ssize(bytes)) return std::nullopt;
    const auto run = bytes.substr(0, *size);
    bytes.remove_prefix(run.size());
    return run;
}

/// Each gives the size, or nothing if there is not room enough.
std::optional<std::size_t> inflate_block(std::string_view block, std::string& room) {
    z_stream stream{};
    if (inflateInit2(&stream, -MAX_WBITS) != Z_OK) throw std::bad_alloc{};
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(block.data()));
    stream.avail_in = static_cast<uInt>(block.size());
    stream.next_out = reinterpret_cast<Bytef*>(room.data());
    stream.avail_out = static_cast<uInt>(room.size());
    const auto result = inflate(&stream, Z_FINISH);
    inflateEnd(&stream);
    if (result == Z_STREAM_END) return stream.total_out;
    if (result != Z_BUF_ERROR || stream.avail_out > 0) throw_damaged();
    return std::nullopt;
}

std::optional<std::size_t> unsnap_block(std::string_view block, std::string& room) {
    if (block.size() < sizeof(std::uint32_t)) throw_damaged();
    const auto packed = block.size() - sizeof(std::uint32_t);
    auto size = room.size();
    const auto result = snappy_uncompress(block.begin(), packed, room.data(), &size);
    if (result == SNAPPY_BUFFER_TOO_SMALL) return std::nullopt;
    std::uint32_t checksum = 0;
    for (const char byte : block.substr(packed)) checksum = checksum << 8U | static_cast<unsigned char>(byte);
    if (result != SNAPPY_OK || crc32_z(0, reinterpret_cast<const Bytef*>(room.data()), size) != checksum)
        throw_damaged();
    return size;
}

std::optional<std::size_t> unzstd_block(std::string_view block, std::string& room) {
    const auto size = ZSTD_decompress(room.data(), room.size(), block.data(), block.size());
    if (ZSTD_isError(size) == 0) return size;
    if (ZSTD_getErrorCode(size) != ZSTD_error_dstSize_tooSmall) throw_damaged();
    return std::nullopt;
}

using Codec = decltype(&inflate_block);

Codec codec_named(std::string_view name) {
    if (name == "null") return nullptr;
    if (name == "deflate") return inflate_block;
    if (name == "snappy") return unsnap_block;
    if (name == "zstandard") return unzstd_block;
    throw_bad_record("the Avro file is compressed with " + core::in_quotes(name) +
                     ". Write it with deflate, snappy, zstandard or none.");
}

/// A container file, or else one bare record.
class AvroSplitter final : public Splitter {
public:
    AvroSplitter(Reading& reading, const SchemaHints& hints)
        : Splitter{reading.format},
          schemas_{reading.schemas},
          hints_{hints},
          is_confluent_{reading.format.type == FormatType::avro_confluent} {}

    Node* parse(std::string_view record, Arena& arena) override {
        if (is_confluent_) {
            if (record.size() < confluent_head_size || record.front() != '\0') {
                throw_bad_record("it does not begin with a schema's id, as the registry's format does.");
            }
            std::uint32_t id = 0;
            for (const char byte : record.substr(1, sizeof id)) id = id << 8U | static_cast<unsigned char>(byte);
            schema_ = schemas_.registry().by_id(id);
            record.remove_prefix(confluent_head_size);
        } else if (file_head_.empty()) {
            schema_ = schemas_.for_reading(hints_);
        }
        auto& node = take_avro(record, *schema_.schema, arena);
        if (!record.empty()) throw_bad_record("it is longer than one Avro record of this schema.");
        return &node;
    }

    [[nodiscard]] std::string head() const override {
        return file_head_.empty() ? "" : avro_file_head(*schema_.schema);
    }
    [[nodiscard]] std::string rest() const override { return file_head_ + std::string{unread_}; }

private:
    std::optional<std::string_view> scan() override {
        if (file_head_.empty() && (is_confluent_ || !unread_.starts_with(avro_magic))) {
            if (!is_last_ || unread_.empty()) return std::nullopt;
            return std::exchange(unread_, {});
        }
        while (left_in_block_ == 0) {
            // A block stays unread until its last record is given, so that a fault in it can set all of it aside.
            unread_.remove_prefix(std::exchange(block_size_, 0));
            if (file_head_.empty() ? read_head() : read_block()) continue;
            if (is_last_ && !unread_.empty()) throw_damaged();
            return std::nullopt;
        }
        const auto before = block_;
        scratch_.clear();
        take_avro(block_, *schema_.schema, scratch_);
        if (--left_in_block_ == 0 && !block_.empty()) throw_damaged();
        return before.substr(0, before.size() - block_.size());
    }

    bool read_head() {
        auto rest = unread_.substr(avro_magic.size());
        std::map<std::string_view, std::string_view> facts{{"avro.codec", "null"}};
        for (auto count = take_long(rest); count != 0; count = take_long(rest)) {
            if (!count || (*count < 0 && !take_long(rest))) return false;
            for (auto left = *count; left != 0; left += *count < 0 ? 1 : -1) {
                const auto name = take_counted(rest);
                const auto value = name ? take_counted(rest) : std::nullopt;
                if (!value) return false;
                facts[*name] = *value;
            }
        }
        if (rest.size() < avro_sync_size) return false;
        codec_ = codec_named(facts["avro.codec"]);
        schema_ = {schemas_.parsed(facts["avro.schema"])};
        file_head_ = unread_.substr(0, unread_.size() - rest.size() + avro_sync_size);
        unread_.remove_prefix(file_head_.size());
        return true;
    }

    bool read_block() {
        auto rest = unread_;
        const auto count = take_long(rest);
        const auto packed = count ? take_counted(rest) : std::nullopt;
        if (!packed || rest.size() < avro_sync_size) return false;
        if (*count < 0 || !file_head_.ends_with(rest.substr(0, avro_sync_size))) throw_damaged();
        block_ = codec_ != nullptr ? unpack(*packed) : *packed;
        // Records can take no bytes at all, and a few bytes must not make endless work.
        if (*count > std::ssize(block_) + static_cast<std::int64_t>(max_values)) throw_damaged();
        left_in_block_ = *count;
        block_size_ = unread_.size() - rest.size() + avro_sync_size;
        return true;
    }

    std::string_view unpack(std::string_view packed) {
        while (true) {
            if (const auto size = codec_(packed, unpacked_)) return std::string_view{unpacked_}.substr(0, *size);
            if (unpacked_.size() >= max_record_size_) throw_too_large(max_record_size_);
            unpacked_.resize(std::min(std::max(4 * packed.size(), 2 * unpacked_.size()) + 1, max_record_size_));
        }
    }

    Schemas& schemas_;
    const SchemaHints& hints_;
    bool is_confluent_;
    std::string file_head_;
    Codec codec_ = nullptr;
    std::string unpacked_;
    std::string_view block_;
    std::int64_t left_in_block_ = 0;
    std::size_t block_size_ = 0;
    Arena scratch_{4096};
};

}  // namespace

std::unique_ptr<Splitter> make_avro_splitter(Reading& reading, const SchemaHints& hints) {
    return std::make_unique<AvroSplitter>(reading, hints);
}

}  // namespace s2s::records
