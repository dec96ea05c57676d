#include "config/surroundings.hpp"

#include <s2s/core/text.hpp>
#include <s2s/core/units.hpp>
#include <s2s/error.hpp>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <system_error>

namespace s2s::bridge {
namespace {

constexpr std::size_t max_file_size = 1U << 20U;
constexpr std::size_t max_resolved_size = 16U << 20U;
constexpr std::string_view byte_order_mark = "\uFEFF";

}  // namespace

std::string read_small_file(const std::filesystem::path& file) {
    std::ifstream stream{file, std::ios::binary};
    std::string text(max_file_size + 1, '\0');
    if (stream) stream.read(text.data(), static_cast<std::streamsize>(text.size()));
    if (!stream && !stream.eof()) {
        throw Error{ErrorCode::bad_config, "cannot be read: " + std::generic_category().message(errno) +
                                               ". Check the path, and this user's rights."};
    }
    if (stream) {
        throw Error{ErrorCode::bad_config,
                    "is larger than " + core::format_size(max_file_size) + ". Check that it is the file you mean."};
    }
    return text.substr(0, static_cast<std::size_t>(stream.gcount()));
}

Surroundings::Surroundings(const std::filesystem::path& config_file, Inputs& inputs)
    : file_{absolute(config_file).lexically_normal()}, inputs_{inputs} {}

void Surroundings::depend_on(const std::filesystem::path& file) const {
    if (std::error_code unknown; inputs_.no_secrets || is_directory(file, unknown)) return;
    inputs_.files.add(file);
    try {
        inputs_.note(read_small_file(file));
    } catch (const Error& error) {
        // Whoever reads it will say what is wrong with it.
        inputs_.note(error.what());
    }
}

std::string Surroundings::resolve(std::string_view source, std::string_view name,
                                  const std::optional<std::string>& fallback) {
    if (resolved_size_ > max_resolved_size) {
        throw Error{ErrorCode::bad_config, "variables and files have added more than " +
                                               core::format_size(max_resolved_size) + " to this config. Use fewer."};
    }
    std::optional<std::string> value;
    if (source == "file") {
        if (!inputs_.no_secrets) value = read_value(name, fallback.has_value());
    } else if (const char* variable = std::getenv(std::string{name}.c_str())) {
        value = variable;
    }
    if (fallback && (!value || value->empty())) return *fallback;
    if (!value && inputs_.no_secrets) return std::string{stand_in};
    if (!value) {
        throw Error{ErrorCode::bad_config, "the environment variable " + core::printable(name) +
                                               " is not set. Set it, or write ${env:" + core::printable(name) +
                                               ":-VALUE}."};
    }
    inputs_.note(*value);
    resolved_size_ += value->size();
    return *value;
}

std::optional<std::string> Surroundings::read_value(std::string_view path, bool may_be_absent) const {
    const auto file = locate(path);
    inputs_.files.add(file);
    if (std::error_code error; may_be_absent && !exists(file, error) && !error) return std::nullopt;
    try {
        auto text = read_small_file(file);
        if (text.find('\0') != std::string::npos) throw Error{ErrorCode::bad_config, "is not text. Save it as UTF-8."};
        // Editors and `echo` end a file with a line break, which is no part of the password in it.
        text.erase(text.find_last_not_of("\r\n") + 1);
        if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
        return text;
    } catch (const Error& error) {
        throw Error{ErrorCode::bad_config, core::in_quotes(file.native()) + " " + error.what()};
    }
}

}  // namespace s2s::bridge
