#pragma once

#include <string>
#include <string_view>

namespace s2s::core {

/// One whole zlib stream, by ISA-L where the build has it. A thread has one state for all of its connections.
void append_deflated(std::string_view plain, std::string& out);

}  // namespace s2s::core
