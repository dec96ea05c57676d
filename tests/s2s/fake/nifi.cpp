#include "fake/nifi.hpp"

#include <zlib.h>

#include <utility>

namespace s2s::fake {

std::string encode(const FlowFile& flow_file) {
    auto packet = big_endian(flow_file.attributes.size(), 4);
    for (const auto& [name, value] : flow_file.attributes) {
        packet.append(big_endian(name.size(), 4)).append(name).append(big_endian(value.size(), 4)).append(value);
    }
    return packet + big_endian(flow_file.content.size(), 8) + flow_file.content;
}

std::string checksum_of(const std::vector<FlowFile>& flow_files) {
    uLong checksum = 0;
    for (const auto& flow_file : flow_files) {
        const auto packet = encode(flow_file);
        checksum = crc32_z(checksum, reinterpret_cast<const Bytef*>(packet.data()), packet.size());
    }
    return std::to_string(checksum);
}

std::vector<FlowFile> NiFi::queued() const {
    const auto locked = state();
    return {locked->queue.begin(), locked->queue.end()};
}

void NiFi::enqueue(const std::vector<FlowFile>& flow_files) const {
    const auto locked = state();
    locked->queue.insert(locked->queue.end(), flow_files.begin(), flow_files.end());
}

ClientOptions NiFi::options(Transport transport) const {
    return {.url = "http://127.0.0.1:" + std::to_string(http_.port()) + "/nifi", .transport = transport};
}

void NiFi::restart() {
    http_.hang_up();
    raw_.hang_up();
    const std::lock_guard lock{http_mutex_};
    for (const auto& [id, transaction] : std::exchange(transactions_, {})) {
        if (!transaction.push) give_back(transaction.held);
    }
}

void NiFi::kill() {
    http_.stop();
    raw_.stop();
}

int NiFi::check_port(const std::string& id) const {
    const auto locked = state();
    if (id != locked->input_id && id != "2222") return 200;
    if (locked->stopped) return 201;
    return id == locked->input_id && locked->queue.size() >= locked->back_pressure ? 202 : 1;
}

std::vector<const NiFi*> NiFi::nodes() const {
    const auto locked = state();
    return locked->cluster.empty() ? std::vector{this} : locked->cluster;
}

void NiFi::say(Stream& stream, std::string bytes) const {
    std::optional<Fault> striking;
    if (const auto locked = state(); locked->fault && locked->fault->at < bytes.size()) {
        striking = std::exchange(locked->fault, std::nullopt);
    } else if (locked->fault) {
        locked->fault->at -= bytes.size();
    }
    if (striking && striking->kind == Fault::Kind::flip) bytes[striking->at] ^= 0x40;
    if (!striking || striking->kind == Fault::Kind::flip) return stream.write(bytes);
    stream.write(bytes.substr(0, striking->at));
    if (striking->kind == Fault::Kind::stall) stream.stall();
    throw Closed{};
}

std::vector<FlowFile> NiFi::take(std::size_t count) const {
    const auto locked = state();
    std::vector<FlowFile> taken;
    for (; taken.size() < count && !locked->queue.empty(); locked->queue.pop_front()) {
        taken.push_back(std::move(locked->queue.front()));
    }
    return taken;
}

void NiFi::give_back(const std::vector<FlowFile>& flow_files) const {
    const auto locked = state();
    locked->queue.insert(locked->queue.begin(), flow_files.begin(), flow_files.end());
}

bool NiFi::commit(const std::vector<FlowFile>& pushed) const {
    enqueue(pushed);
    const auto locked = state();
    ++locked->commits;
    if (std::exchange(locked->close_after_commit, false)) throw Closed{};
    return locked->queue.size() >= locked->back_pressure;
}

}  // namespace s2s::fake
