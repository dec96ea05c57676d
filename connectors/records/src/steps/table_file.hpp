#pragma once

#include <s2s/records.hpp>
#include <s2s/records/table.hpp>

namespace s2s::records {

/// Reads a table's CSV or properties file. Throws `bad_config`, which names the file and the line.
std::shared_ptr<const Table> read_table(const Lookup::Table& source);

}  // namespace s2s::records
