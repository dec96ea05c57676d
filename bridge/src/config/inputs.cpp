#include "config/inputs.hpp"

#include <sys/stat.h>

namespace s2s::bridge {

void FileStamps::add(const std::filesystem::path& file) {
    struct stat facts{};
    std::string stamp;
    if (stat(file.c_str(), &facts) == 0) {
        // The time of the last change of any kind, which a copy cannot set back.
        stamp = std::to_string(facts.st_ino) + ' ' + std::to_string(facts.st_size) + ' ' +
                std::to_string(facts.st_ctim.tv_sec) + '.' + std::to_string(facts.st_ctim.tv_nsec);
    }
    stamps_.try_emplace(file, std::move(stamp));
}

FileStamps FileStamps::again() const {
    FileStamps now;
    for (const auto& [file, stamp] : stamps_) now.add(file);
    return now;
}

}  // namespace s2s::bridge
