#include "io/output.hpp"

#include <s2s/core/text.hpp>

#include <algorithm>
#include <utility>

namespace s2s::cli {
namespace {

constexpr std::size_t buffer_size = 64U << 10U;

std::string for_terminal(std::string_view bytes) {
    std::string shown;
    while (!bytes.empty()) {
        const auto text = bytes.substr(0, bytes.find_first_of("\n\t"));
        shown += core::printable(text, std::string::npos);
        shown += bytes.substr(text.size(), 1);
        bytes.remove_prefix(std::min(text.size() + 1, bytes.size()));
    }
    return shown;
}

}  // namespace

void Output::write(std::string_view bytes) {
    if (buffer_.size() + bytes.size() > buffer_size) flush();
    if (bytes.size() > buffer_size) return write_through(bytes);
    buffer_ += bytes;
}

void Output::flush() {
    write_through(std::exchange(buffer_, {}));
}

void Output::write_through(std::string_view bytes) const {
    if (is_terminal_) return file_->write(for_terminal(bytes));
    file_->write(bytes);
}

void print(std::string_view text) {
    const auto file = File::standard_output();
    Output output{file};
    output.write(text);
    output.flush();
}

}  // namespace s2s::cli
