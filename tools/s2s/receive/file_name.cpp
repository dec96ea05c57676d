#include "receive/file_name.hpp"

#include <s2s/core/text.hpp>

#include <algorithm>

namespace s2s::cli {
namespace {

constexpr std::size_t longest_stem = 200;
constexpr std::size_t longest_extension = 20;

std::string harmless(std::string_view text, std::size_t longest) {
    auto shown = core::printable(text, longest);
    std::ranges::replace(shown, '\\', '_');
    return shown;
}

}  // namespace

FileName::FileName(const FlowFileView& flow_file) {
    auto name = flow_file.attribute("filename").value_or("");
    name.remove_prefix(name.find_last_of("/\\") + 1);
    if (name.find_first_not_of(". ") == std::string_view::npos) name = "unnamed";

    auto dot = name.rfind('.');
    if (dot == 0 || dot == std::string_view::npos || name.size() - dot > longest_extension) dot = name.size();
    stem_ = harmless(name.substr(0, dot), longest_stem);
    extension_ = harmless(name.substr(dot), longest_extension);
    if (stem_.starts_with('.') || stem_.starts_with('-')) stem_.insert(0, "_");
}

}  // namespace s2s::cli
