#include "config/yaml.hpp"

#include "config/yaml_builder.hpp"

#include <s2s/core/text.hpp>

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <span>
#include <sstream>

namespace s2s::bridge::yaml {
namespace {

constexpr auto npos = std::string_view::npos;

/// Each costs another pass over the file.
constexpr int max_repairs = 50;

std::span<char> line_of(std::string& text, int line) {
    std::size_t start = 0;
    for (int passed = 1; passed < line; ++passed) {
        start = text.find('\n', start);
        if (start++ == npos) return {};
    }
    return std::span{text}.subspan(start, std::min(text.find('\n', start), text.size()) - start);
}

/// If YAML stumbled over the bracket of a `${`, blanks the placeholder out, so that the rest can still be checked.
bool blank_out_placeholder(std::span<char> line, int column) {
    const std::string_view text{line.data(), line.size()};
    const auto bracket = static_cast<std::size_t>(column - 1);
    if (column < 2 || bracket >= text.size() || text[bracket - 1] != '$') return false;
    const auto close = text.find(text[bracket] == '[' ? ']' : '}', bracket);
    if ((text[bracket] != '{' && text[bracket] != '[') || close == npos) return false;
    std::ranges::fill(line.subspan(bracket - 1, close - bracket + 2), '_');
    return true;
}

/// yaml-cpp's own words may quote the file, which holds passwords, so they are cut at the colon.
std::string explain(const YAML::Exception& error, std::string_view line, std::string_view above) {
    namespace said = YAML::ErrorMsg;
    const std::string_view words = error.msg;
    if (line.substr(0, line.find_first_not_of(" \t")).find('\t') != npos) {
        return "this line is indented with a tab, which YAML forbids. Use spaces.";
    }
    if (core::trim(line).find('\r') != npos) return "lines end with CR alone. Save the file with LF or CRLF.";
    if (line.starts_with("```")) return "this is a Markdown fence, not YAML. Remove the line.";
    for (const auto suspect : {line, above}) {
        if (const auto fault = find_look_alike(suspect)) return std::string{*fault};
    }
    if (words.starts_with("the referenced anchor") || words == said::ALIAS_NOT_FOUND || words == said::CHAR_IN_ALIAS) {
        return "YAML takes this for an alias, and finds no such anchor. Put quotes round a value that starts with *.";
    }
    if (words.starts_with(said::INVALID_ESCAPE) || words == said::INVALID_HEX) {
        return "a backslash inside double quotes starts an escape. Use single quotes.";
    }
    if (words == said::END_OF_MAP_FLOW || words == said::END_OF_SEQ_FLOW) {
        return "a { or [ is still open here. Close it, and put quotes round any value that holds one of , ? [ ] { }.";
    }
    return "this is not YAML (" + core::printable(words.substr(0, words.find(':'))) +
           "). Check the indentation, the quotes, and that a space follows each key's colon, here and just above.";
}

NodePointer build(const std::string& text, Report& report) {
    std::istringstream stream{text};
    YAML::Parser parser{stream};
    Builder builder{report};
    while (parser.HandleNextDocument(builder)) {
    }
    return builder.root();
}

}  // namespace

std::string repeated_key(int first_line) {
    return "this key is already on line " + std::to_string(first_line) + ". Keep one of the two.";
}

NodePointer parse(std::string text, Report& report) {
    for (int repairs = 0; repairs <= max_repairs; ++repairs) {
        try {
            return build(text, report);
        } catch (const Unreadable& fault) {
            report.fault(fault.position, "", fault.message);
            break;
        } catch (const YAML::Exception& error) {
            const auto position = position_of(error.mark);
            const auto line = line_of(text, position.line);
            if (!blank_out_placeholder(line, position.column)) {
                const auto above = line_of(text, position.line - 1);
                report.fault(position, "", explain(error, {line.data(), line.size()}, {above.data(), above.size()}));
                break;
            }
            report.fault({position.line, position.column - 1}, "",
                         "YAML needs quotes round a value with ${...} inside { } or [ ]. Write \"${...}\".");
            report.close_line(position.line);
        }
    }
    return nullptr;
}

}  // namespace s2s::bridge::yaml
