#include "fake/nifi.hpp"

namespace s2s::fake {
namespace {

std::string utf(const std::string& text) {
    return big_endian(text.size(), 2) + text;
}

std::string read_utf(Stream& stream) {
    return stream.read(stream.read_number(2));
}

std::string code(int number) {
    return "RC" + big_endian(static_cast<std::uint64_t>(number), 1);
}

}  // namespace

void NiFi::serve_raw(Stream& stream) {
    if (stream.read(4) != "NiFi" || read_utf(stream) != "SocketFlowFileProtocol") return;
    const auto version = static_cast<std::uint64_t>(state()->raw_version);
    if (stream.read_number(4) > version) {
        stream.write("\x15" + big_endian(version, 4));
        stream.stall();
    }
    read_utf(stream);
    read_utf(stream);
    std::map<std::string, std::string> properties;
    for (auto count = stream.read_number(4); count > 0; --count) {
        const auto name = read_utf(stream);
        properties[name] = read_utf(stream);
    }
    const auto port = properties["PORT_IDENTIFIER"];
    const int verdict = port.empty() ? 1 : check_port(port);
    const auto accepted = "\x14" + code(verdict) + (verdict == 201 ? utf("stopped") : "");
    port.empty() ? stream.write(accepted) : say(stream, accepted);

    for (auto request = read_utf(stream); request != "SHUTDOWN"; request = read_utf(stream)) {
        if (request == "REQUEST_PEER_LIST") {
            auto list = big_endian(nodes().size(), 4);
            for (const auto* node : nodes()) {
                list += utf("127.0.0.1") + big_endian(node->raw_port(), 4) + big_endian(0, 5);
            }
            stream.write(list);
        } else if (request == "NEGOTIATE_FLOWFILE_CODEC") {
            read_utf(stream);
            stream.read(4);
            say(stream, "\x14");
        } else if (check_port(port) == 202) {
            stream.stall();
        } else if (check_port(port) != 1) {
            return;
        } else if (request == "SEND_FLOWFILES") {
            serve_raw_push(stream);
        } else {
            serve_raw_pull(stream, std::stoul(properties.at("BATCH_COUNT")));
        }
    }
}

void NiFi::serve_raw_push(Stream& stream) {
    std::vector<FlowFile> pushed;
    for (auto next = code(10); next != code(11); next = stream.read(3)) {
        if (next != code(10)) throw Closed{};
        pushed.push_back(decode([&](std::size_t size) { return stream.read(size); }));
    }
    say(stream, code(12) + utf(checksum_of(pushed)));
    if (stream.read(3) != code(12)) throw Closed{};
    read_utf(stream);
    say(stream, code(commit(pushed) ? 14 : 13));
}

void NiFi::serve_raw_pull(Stream& stream, std::size_t count) {
    const auto pulled = take(count);
    if (pulled.empty()) return say(stream, code(21));
    ++state()->raw_pulls_open;
    try {
        std::string packets;
        for (const auto& flow_file : pulled) packets += code(packets.empty() ? 20 : 10) + encode(flow_file);
        say(stream, packets + code(11));
        if (stream.read(3) != code(12)) throw Closed{};
        const bool intact = read_utf(stream) == checksum_of(pulled);
        say(stream, intact ? code(12) + utf("") : code(19));
        if (!intact || stream.read(3) != code(13)) throw Closed{};
    } catch (const Closed&) {
        give_back(pulled);
        --state()->raw_pulls_open;
        throw;
    }
    --state()->raw_pulls_open;
    commit({});
}

}  // namespace s2s::fake
