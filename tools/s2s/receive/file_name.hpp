#pragma once

#include <s2s/flow_file.hpp>

#include <string>

namespace s2s::cli {

/// A name made from the `filename` attribute that is safe whatever that holds. It has no folder in it, no control
/// character, and no leading dot or dash, and it is short enough for any file system, with room for a tag.
class FileName {
public:
    explicit FileName(const FlowFileView& flow_file);

    [[nodiscard]] std::string plain() const { return stem_ + extension_; }
    [[nodiscard]] std::string tagged(const std::string& tag) const { return stem_ + '-' + tag + extension_; }

private:
    std::string stem_;
    std::string extension_;
};

}  // namespace s2s::cli
