#include "receive/destination.hpp"
#include "receive/file_name.hpp"

#include <s2s/core/text.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <deque>
#include <filesystem>
#include <random>
#include <vector>

namespace s2s::cli {
namespace {

namespace fs = std::filesystem;

/// Files are synced in groups, as one write of the file system's journal then serves many.
constexpr std::size_t most_open_files = 100;
constexpr int most_name_attempts = 16;

/// A new folder lasts through a power cut only once its parent is synced.
void create_durably(const fs::path& folder) {
    if (std::error_code ignored; fs::is_directory(folder, ignored)) return;
    const auto parent = folder.has_parent_path() ? folder.parent_path() : ".";
    if (parent != folder) create_durably(parent);
    const auto label = core::in_quotes(folder.native());
    if (::mkdir(folder.c_str(), 0777) != 0 && errno != EEXIST) throw errno_error("create the folder", label);
    if (!fs::is_directory(folder)) throw Error{ErrorCode::io_error, label + " is not a folder."};
    File::open(parent).sync();
}

File open_folder(const std::string& path) {
    try {
        create_durably(path);
        auto folder = File::open(path);
        if (::access(path.c_str(), W_OK | X_OK) != 0) throw errno_error("write to", folder.label());
        return folder;
    } catch (const Error& error) {
        throw Error{ErrorCode::bad_config, std::string{"--folder: "} + error.what()};
    }
}

/// A file gets its name only when it is whole and on disk, so a program that watches the folder never sees less.
class FolderDestination final : public Destination {
public:
    FolderDestination(const std::string& path, const Framing& framing)
        : folder_{open_folder(path)}, framing_{framing} {}

    void write(const FlowFileView& flow_file, const core::Piece& piece) override {
        if (piece.offset == 0) begin_file(FileName{flow_file});
        auto& file = open_.back();
        file.write(flow_file, piece);
        // Starts the disk's work now, so that the sync is short. Its failures show there.
        ::sync_file_range(file.file().descriptor(), 0, 0, SYNC_FILE_RANGE_WRITE);
        if (piece.last && open_.size() >= most_open_files) sync_open_files();
    }

    void secure() override {
        sync_open_files();
        for (; !hidden_.empty(); hidden_.pop_front()) published_.push_back(publish(hidden_.front()));
        folder_.sync();
    }

    void committed() override { published_.clear(); }

    bool abort(bool damaged) override {
        open_.clear();
        for (const auto& file : hidden_) remove(file.temporary_name);
        hidden_.clear();
        // Sound files stay, as NiFi may have committed.
        if (damaged) {
            for (const auto& name : published_) remove(name);
        }
        published_.clear();
        return true;
    }

private:
    struct HiddenFile {
        std::string temporary_name;
        FileName name;
    };

    std::string random_tag() {
        std::array<char, 9> digits{};
        std::snprintf(digits.data(), digits.size(), "%08x", static_cast<unsigned>(random_()));
        return digits.data();
    }

    void begin_file(FileName name) {
        auto temporary = ".s2s-" + random_tag() + random_tag() + ".part";
        auto label = core::in_quotes(name.plain()) + " in " + folder_.label();
        const int file =
            ::openat(folder_.descriptor(), temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file < 0) throw errno_error("create", label);
        open_.emplace_back(File{file, std::move(label)}, framing_);
        hidden_.push_back({std::move(temporary), std::move(name)});
    }

    void sync_open_files() {
        for (; !open_.empty(); open_.pop_front()) open_.front().file().sync();
    }

    std::string publish(const HiddenFile& file) {
        for (int attempt = 0; attempt < most_name_attempts; ++attempt) {
            auto name = attempt == 0 ? file.name.plain() : file.name.tagged(random_tag());
            if (rename_unless_taken(file.temporary_name, name)) return name;
            if (errno != EEXIST) break;
        }
        throw errno_error("name a file in", folder_.label());
    }

    [[nodiscard]] bool rename_unless_taken(const std::string& from, const std::string& to) const {
        const int folder = folder_.descriptor();
        if (::renameat2(folder, from.c_str(), folder, to.c_str(), RENAME_NOREPLACE) == 0) return true;
        // NFS has no such rename.
        if (errno != EINVAL || ::linkat(folder, from.c_str(), folder, to.c_str(), 0) != 0) return false;
        remove(from);
        return true;
    }

    void remove(const std::string& name) const { ::unlinkat(folder_.descriptor(), name.c_str(), 0); }

    File folder_;
    const Framing& framing_;
    std::mt19937 random_{std::random_device{}()};
    std::deque<RecordFile> open_;
    std::deque<HiddenFile> hidden_;
    std::vector<std::string> published_;
};

}  // namespace

std::unique_ptr<Destination> to_folder(const std::string& path, const Framing& framing) {
    return std::make_unique<FolderDestination>(path, framing);
}

}  // namespace s2s::cli
