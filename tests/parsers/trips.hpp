#pragma once

#include "framing/framing.hpp"

#include <s2s/batch.hpp>

#include <vector>

// Whole trips through the codecs that work a run of bytes at a time.

namespace s2s::test {

using FlowFiles = std::vector<FlowFile>;

std::string write_packets(const Batch& batch, bool compression);

/// The reader gets `step` bytes at a time. Nothing, if the bytes end inside a packet.
std::optional<FlowFiles> read_packets(std::string_view bytes, std::size_t step, bool compression);

std::string write_framed(const cli::Framing& framing, const Batch& batch);
FlowFiles read_framed(const cli::Framing& framing, std::string_view bytes);

/// The record in a dead letter's content, which comes `step` bytes at a time.
FlowFile unpack(std::string_view package, std::size_t step, std::size_t max_whole_size);

}  // namespace s2s::test
