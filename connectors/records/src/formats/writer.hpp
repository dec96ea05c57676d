#pragma once

#include "formats/splitter.hpp"
#include "record.hpp"

#include <s2s/records/processor.hpp>

namespace s2s::records {

/// Turns records into the bytes of a pipeline's last format.
class Writer {
public:
    /// A record without what a file has round it. It is valid until the next is written.
    struct Written {
        std::string_view body;
        std::string_view head;  ///< Records can share a FlowFile only if this is equal.
    };

    Writer(const Pipeline& pipeline, const Setting& setting);

    /// `splitter` is null for a record that came with no format. Throws as a step does.
    Written write(Record& record, const Splitter* splitter, const SchemaHints& hints);

    /// As the content of a FlowFile or a Kafka record of its own.
    std::string_view single(const Written& written);

    /// `bodies` are those of a merge so far.
    void append(const Written& written, std::string& bodies) const;
    [[nodiscard]] std::string merged(std::string_view head, std::string_view bodies, std::size_t count) const;

    /// Empty if the format is the one that was read.
    [[nodiscard]] std::string_view new_mime_type() const noexcept;

private:
    Written write_as_csv(Record& record, const Splitter& splitter, const SchemaHints& hints, bool keeps);
    Written write_as_avro(Record& record, const Splitter& splitter, const SchemaHints& hints, bool keeps);
    const Node& in_known_columns(const Node& fields, Arena& arena);
    const Node& fields_for_text(Record& record, const SchemaHints& hints);

    Format format_;
    bool converts_;
    bool may_keep_bytes_;
    bool merges_;
    bool to_nifi_;
    std::string subject_;
    Schemas schemas_;
    Schemas read_with_;
    std::vector<std::string> columns_;  ///< Of the latest CSV header.
    std::string body_;
    std::string head_;
    std::shared_ptr<const Schema> schema_of_head_;
    std::string content_;
};

}  // namespace s2s::records
