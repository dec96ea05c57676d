#include "c_api/boundary.hpp"
#include "data/batch_access.hpp"

#include <functional>

using namespace s2s;
using namespace s2s::c_api;

struct s2s_batch {
    explicit s2s_batch(ReceivedBatch batch) : received{std::move(batch)} {
        // All room is taken first, because the FlowFiles point into it.
        std::size_t attribute_count = 0;
        for (const auto& flow_file : received) attribute_count += flow_file.attributes.size();
        attributes.reserve(attribute_count);
        flow_files.reserve(received.size());
        for (const auto& flow_file : received) {
            flow_files.push_back(
                {attributes.data() + attributes.size(), flow_file.attributes.size(), bytes_of(flow_file.content)});
            append_attributes(flow_file.attributes, attributes);
        }
    }

    ReceivedBatch received;
    std::vector<s2s_attribute> attributes;
    std::vector<s2s_flow_file> flow_files;
};

struct s2s_sender {
    s2s_sender(Sender started, const std::stop_token& stop)
        : sender{std::move(started)}, on_stop{stop, [this] { sender.cancel(); }} {}

    Sender sender;
    std::stop_callback<std::function<void()>> on_stop;
};

s2s_error* s2s_send(s2s_client* client, const char* port, const s2s_flow_file* flow_files, size_t count,
                    s2s_stop* stop) {
    return guarded([&] {
        Batch batch;
        std::vector<AttributeView> attributes;
        for (const auto& flow_file : array_of(flow_files, count, "The array of FlowFiles")) {
            view_attributes(flow_file.attributes, flow_file.attribute_count, attributes);
            batch.add(attributes, view_of(flow_file.content, "The content"));
        }
        required(client, "The client").client.send(text_of(port, "The port"), batch, token_of(stop));
    });
}

s2s_error* s2s_receive(s2s_client* client, const char* port, uint32_t wait_ms, uint32_t flags, s2s_stop* stop,
                       s2s_batch** batch) {
    return guarded(batch, [&] {
        const auto& nifi = required(client, "The client").client;
        return new s2s_batch{nifi.receive(text_of(port, "The port"), receive_options(wait_ms, flags), token_of(stop))};
    });
}

size_t s2s_batch_count(const s2s_batch* batch) {
    return batch != nullptr ? batch->flow_files.size() : 0;
}

const s2s_flow_file* s2s_batch_flow_files(const s2s_batch* batch) {
    return batch != nullptr ? batch->flow_files.data() : nullptr;
}

s2s_bytes s2s_batch_buffer(const s2s_batch* batch) {
    if (s2s_batch_count(batch) == 0) return {};
    return bytes_of(core::BatchAccess::packets(batch->received.flow_files()));
}

void s2s_batch_clear(s2s_batch* batch) {
    if (batch == nullptr) return;
    const auto dropped = batch->received.take_flow_files();
    batch->flow_files = std::vector<s2s_flow_file>{};
    batch->attributes = std::vector<s2s_attribute>{};
}

s2s_error* s2s_batch_commit(s2s_batch* batch) {
    return guarded([&] { required(batch, "The batch").received.commit(); });
}

void s2s_batch_free(s2s_batch* batch) {
    delete batch;
}

s2s_error* s2s_sender_new(s2s_client* client, const char* port, size_t parallel, uint32_t retry_for_ms, s2s_stop* stop,
                          s2s_sender** sender) {
    return guarded(sender, [&] {
        const SenderOptions options{.parallel = parallel, .retry_for = std::chrono::milliseconds{retry_for_ms}};
        const auto& nifi = required(client, "The client").client;
        return new s2s_sender{nifi.sender(text_of(port, "The port"), options), token_of(stop)};
    });
}

s2s_error* s2s_sender_submit(s2s_sender* sender, const s2s_flow_file* flow_file) {
    return guarded([&] {
        const auto& given = required(flow_file, "The FlowFile");
        std::vector<AttributeView> attributes;
        view_attributes(given.attributes, given.attribute_count, attributes);
        required(sender, "The sender").sender.submit(attributes, view_of(given.content, "The content"));
    });
}

s2s_error* s2s_sender_flush(s2s_sender* sender) {
    return guarded([&] { required(sender, "The sender").sender.flush(); });
}

uint64_t s2s_sender_committed(const s2s_sender* sender) {
    return sender != nullptr ? sender->sender.committed() : 0;
}

void s2s_sender_free(s2s_sender* sender) {
    delete sender;
}
