#include "io/input.hpp"

#include <poll.h>

#include <algorithm>
#include <cstring>

namespace s2s::cli {
namespace {

constexpr std::size_t read_size = 64U << 10U;
constexpr int idle_after_ms = 200;

}  // namespace

std::string_view Input::peek(std::size_t wanted) {
    while (end_ - start_ < wanted && !ended_) fill();
    return {buffer_.data() + start_, end_ - start_};
}

void Input::skip(std::size_t count) noexcept {
    start_ += count;
    consumed_ += count;
}

void Input::fill() {
    if (start_ > 0) std::memmove(buffer_.data(), buffer_.data() + start_, end_ - start_);
    end_ -= start_;
    start_ = 0;
    if (buffer_.size() < end_ + read_size) buffer_.resize(end_ + read_size);

    pollfd wanted{.fd = file_.descriptor(), .events = POLLIN, .revents = 0};
    for (hooks_.on_read(); ::poll(&wanted, 1, idle_after_ms) <= 0; hooks_.on_read()) hooks_.on_idle();
    const auto count = file_.read(buffer_.data() + end_, read_size);
    end_ += count;
    ended_ = count == 0;
    // Ctrl-C also ends the program that feeds the pipe, and what that had written so far is not a whole record.
    if (ended_) hooks_.on_read();
}

Content Input::take(std::uint64_t size) {
    if (const auto file_size = size > Content::largest_small ? file_.size() : std::nullopt) {
        const auto offset = file_.position() - (end_ - start_);
        const auto length = std::min(size, *file_size - std::min(offset, *file_size));
        if (length > Content::largest_small) {
            file_.seek(offset + length);
            start_ = end_ = 0;
            consumed_ += length;
            return {file_.duplicate(), offset, length};
        }
    }
    Content content;
    while (content.size() < size) {
        const auto run = peek().substr(0, size - content.size());
        if (run.empty()) break;
        content.append(run);
        skip(run.size());
    }
    return content;
}

void Input::skip_byte_order_mark() {
    if (peek().empty() || static_cast<unsigned char>(peek().front()) < 0xEF) return;
    const auto start = peek(3);
    if (start.starts_with("\xEF\xBB\xBF")) skip(3);
    if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) {
        throw Error{ErrorCode::bad_record, label() + " is UTF-16. Save it as UTF-8, or use iconv -f UTF-16 -t UTF-8."};
    }
}

}  // namespace s2s::cli
