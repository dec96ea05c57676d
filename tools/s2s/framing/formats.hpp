#pragma once

#include "framing/framing.hpp"

namespace s2s::cli {

std::unique_ptr<Reader> read_unframed(Input& input);
std::unique_ptr<Writer> write_unframed(Output& output);

std::unique_ptr<Reader> read_lines(Input& input);
std::unique_ptr<Writer> write_lines(Output& output);

std::unique_ptr<Reader> read_json_lines(Input& input);
std::unique_ptr<Writer> write_json_lines(Output& output);

/// The format of `s2s.sh` in NiFi 1's toolkit.
std::unique_ptr<Reader> read_json_array(Input& input);
std::unique_ptr<Writer> write_json_array(Output& output);

std::unique_ptr<Reader> read_flowfile_v3(Input& input);
std::unique_ptr<Writer> write_flowfile_v3(Output& output);

}  // namespace s2s::cli
