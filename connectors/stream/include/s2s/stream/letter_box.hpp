#pragma once

#include <s2s/stream/connector.hpp>
#include <s2s/stream/letter.hpp>

#include <filesystem>

namespace s2s::stream {

/// Where dead letters lie, as an operator's command sees it. Its calls block, and throw `Error`.
class LetterBox {
public:
    struct Entry {
        letter::Notice notice{};
        std::uint64_t size = 0;  ///< Of its package.
        bool replayed = false;
    };

    using Filter = std::function<bool(const letter::Notice&)>;

    /// The most that a filter may pass.
    static constexpr std::size_t max_entries = 500'000;

    virtual ~LetterBox() = default;

    /// Each letter once, however many copies it has, in the order in which they are quickest to read.
    virtual std::vector<Entry> list(const Filter& wanted) = 0;

    /// Passes on the package of a letter that was listed, a run of bytes at a time.
    virtual void read(const Entry& entry, const std::function<void(std::string_view)>& use) = 0;

    virtual void mark_replayed(std::span<const Entry> entries) = 0;

protected:
    static void check_count(std::size_t count) {
        if (count <= max_entries) return;
        throw Error{ErrorCode::too_large, "There are over " + std::to_string(max_entries) +
                                              " dead letters. Take fewer at a time, by route or by time."};
    }
};

/// A file for each letter, which is on the disk before the write is answered. The folder is made if it is missing.
std::unique_ptr<Sink> folder_sink(std::filesystem::path folder, Executor& runtime);

/// `log` hears of the files that cannot be read.
std::unique_ptr<LetterBox> open_folder(std::filesystem::path folder, Log log);

}  // namespace s2s::stream
