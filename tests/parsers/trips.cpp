#include "trips.hpp"

#include <s2s/stream/letter.hpp>

#include "wire/packet_reader.hpp"
#include "wire/packet_writer.hpp"

#include <sys/mman.h>

namespace s2s::test {
namespace {

void append_joined(const Batch& batch, FlowFiles& flow_files) {
    if (core::piece_of(batch).value_or(core::Piece{}).offset > 0) {
        flow_files.back().content += batch[0].content;
        return;
    }
    for (const auto flow_file : batch) flow_files.push_back(flow_file.to_owned());
}

cli::File file_in_memory() {
    return {memfd_create("input", MFD_CLOEXEC), "input"};
}

}  // namespace

std::string write_packets(const Batch& batch, bool compression) {
    core::PacketWriter writer{{}, compression};
    std::string bytes;
    for (writer.start(batch); writer.has_more();) {
        std::string copied;
        const auto run = writer.next(copied);
        bytes.append(copied).append(run);
    }
    return bytes;
}

std::optional<FlowFiles> read_packets(std::string_view bytes, std::size_t step, bool compression) {
    core::PacketReader reader{{.compression = compression}};
    for (std::size_t at = 0; at < bytes.size(); at += step) {
        for (auto input = bytes.substr(at, step); !input.empty();) reader.read(input);
    }
    if (!reader.between_packets()) return std::nullopt;
    FlowFiles flow_files;
    while (!reader.empty()) append_joined(reader.take(), flow_files);
    return flow_files;
}

std::string write_framed(const cli::Framing& framing, const Batch& batch) {
    const auto file = file_in_memory();
    cli::Output output{file};
    const auto writer = framing.writer(output);
    for (const auto flow_file : batch) writer->write(flow_file, {.total = flow_file.content.size(), .last = true});
    writer->finish();
    output.flush();
    std::string bytes(file.size().value(), '\0');
    file.read_at(0, bytes.data(), bytes.size());
    return bytes;
}

FlowFiles read_framed(const cli::Framing& framing, std::string_view bytes) {
    auto file = file_in_memory();
    file.write(bytes);
    file.seek(0);
    cli::Input input{std::move(file)};
    FlowFiles flow_files;
    for (const auto reader = framing.reader(input); const auto record = reader->next();) {
        auto& content = flow_files.emplace_back(FlowFile{record->attributes}).content;
        record->content.for_each_run([&](std::string_view run) { content += run; });
    }
    return flow_files;
}

FlowFile unpack(std::string_view package, std::size_t step, std::size_t max_whole_size) {
    stream::letter::Unpacker unpacker{package.size(), max_whole_size, [](std::string_view) { return true; }};
    FlowFiles records;
    for (std::size_t at = 0; at < package.size(); at += step) {
        for (auto part = unpacker.add(package.substr(at, step)); !part.empty(); part = unpacker.add({})) {
            append_joined(part, records);
        }
    }
    unpacker.finish();
    return records.at(0);
}

}  // namespace s2s::test
