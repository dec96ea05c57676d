#pragma once

#include <s2s/batch.hpp>
#include <s2s/error.hpp>
#include <s2s/stream/executor.hpp>

#include <functional>
#include <span>
#include <string>
#include <string_view>

// A dead letter is a record of its own. Its attributes are the notice below. Its content is the rejected record as a
// FlowFile v3 package, so no size or number of attributes, and no rule of the mapping, can cost it a part.

namespace s2s::stream::letter {

inline constexpr std::string_view current_version = "1";

inline constexpr std::string_view version = "s2s.error.version";
inline constexpr std::string_view code = "s2s.error.code";
inline constexpr std::string_view reason = "s2s.error.reason";
inline constexpr std::string_view route = "s2s.error.route";
inline constexpr std::string_view id = "s2s.error.id";  ///< What the source calls the record.
inline constexpr std::string_view time = "s2s.error.time";
inline constexpr std::string_view digest = "s2s.error.digest";  ///< The same for every letter of one record.

struct Cause {
    std::string_view route;
    std::string_view id;
    const Error& error;
    Time time;
    std::uint64_t salt = 0;  ///< Not zero for a record that another may equal, so that each has its own digest.
};

/// Adds the letter for one record. If `records` is a piece, then `letters` must be empty and becomes a piece too.
void add(Batch& letters, const Batch& records, std::size_t index, const Cause& cause);

struct Notice {
    std::string route{};
    std::string id{};
    std::string code{};
    std::string reason{};
    std::string time{};
    std::string digest{};

    /// Two routes may have rejected one record.
    [[nodiscard]] std::string key() const { return route + '.' + digest; }
};

/// Nothing, if it is no letter. Throws `bad_record` for one of another version.
std::optional<Notice> notice_in(const Attributes& attributes);

/// All of a FlowFile v3 package that comes before its content.
struct PackageHead {
    Attributes attributes{};
    std::uint64_t content_size = 0;
};

/// It sorts the attributes, so that a record always gives the same bytes.
std::string encode_head(const AttributesView& attributes, std::uint64_t content_size);

/// Removes the head from the front of `bytes`. Nothing, if they end inside it. Throws `bad_record`.
std::optional<PackageHead> take_head(std::string_view& bytes);

/// Turns the bytes of one package, cut anywhere, into its record: whole, or else as pieces. It throws `bad_record`.
class Unpacker {
public:
    /// The record gets only the attributes that `keeps` passes.
    Unpacker(std::uint64_t package_size, std::size_t max_whole_size, std::function<bool(std::string_view)> keeps)
        : package_size_{package_size}, max_whole_size_{max_whole_size}, keeps_{std::move(keeps)} {}

    /// Gives the record or its next piece, if that is complete now. Call it with no bytes until it gives nothing.
    Batch add(std::string_view bytes);

    /// After the last bytes.
    void finish() const;

private:
    std::uint64_t package_size_;
    std::size_t max_whole_size_;
    std::function<bool(std::string_view)> keeps_;
    std::optional<PackageHead> head_;
    std::string buffer_;
    std::uint64_t offset_ = 0;
    bool done_ = false;
};

}  // namespace s2s::stream::letter
