#include "io/content.hpp"

#include <algorithm>
#include <utility>

namespace s2s::cli {

Content::Content(File file, std::uint64_t offset, std::uint64_t size)
    : file_{std::make_unique<File>(std::move(file))}, offset_{offset}, size_{size} {}

void Content::append(std::string_view bytes) {
    size_ += bytes.size();
    if (!file_ && size_ > largest_small) {
        file_ = std::make_unique<File>(File::temporary());
        file_->write(std::exchange(bytes_, {}));
    }
    if (file_) {
        file_->write(bytes);
    } else {
        bytes_ += bytes;
    }
}

void Content::for_each_run(const std::function<void(std::string_view)>& use) const {
    if (!file_) return use(bytes_);
    std::string run(std::size_t{1} << 20U, '\0');
    for (std::uint64_t done = 0; done < size_;) {
        const auto count =
            file_->read_at(offset_ + done, run.data(), std::min<std::uint64_t>(run.size(), size_ - done));
        if (count == 0) {
            throw Error{ErrorCode::io_error,
                        file_->label() + " shrank while it was sent. Send it once it is complete."};
        }
        use({run.data(), count});
        done += count;
    }
}

}  // namespace s2s::cli
