#pragma once

#include <string>

namespace s2s::bridge {

/// A JSON Schema of the main file and of a feed's, made from the table of options. It is for editors, and knows less
/// than `check`.
std::string config_schema();

}  // namespace s2s::bridge
