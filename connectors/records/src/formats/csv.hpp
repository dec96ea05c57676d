#pragma once

#include "value.hpp"

namespace s2s::records {

enum class CsvPart { keys, values };

/// One row, with no line break after it. A cell that is an array or an object becomes JSON.
void write_csv(const Node& record, CsvPart part, char separator, Arena& arena, std::string& out);

}  // namespace s2s::records
