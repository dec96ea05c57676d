#pragma once

#include "formats/splitter.hpp"

#include <s2s/stream/unit_id.hpp>

namespace s2s::records {

/// A FlowFile that is being read, which may take many pieces.
struct OpenFlowFile {
    std::optional<std::string> schema_text{};
    std::optional<std::string> schema_name{};
    SchemaHints hints{};
    std::unique_ptr<Splitter> splitter{};
    std::uint64_t next_offset = 0;
    std::uint64_t row = 0;
    std::optional<stream::UnitId> base{};  ///< Only if its rows are tracked, and it can be told from others.

    /// For one that goes on in pieces of its own: with no format, or once all the rest of it is rejected.
    struct Onward {
        Attributes attributes{};
        std::optional<Error> fault{};
        Otherwise verdict = Otherwise::pass;
        std::uint64_t total = 0;
        std::uint64_t offset = 0;
    };
    std::optional<Onward> onward{};
};

}  // namespace s2s::records
