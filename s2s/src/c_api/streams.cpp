#include "c_api/boundary.hpp"

using namespace s2s;
using namespace s2s::c_api;

struct s2s_push {
    SendTransaction transaction;
};

struct s2s_pull {
    ReceiveTransaction transaction;
    std::vector<s2s_attribute> attributes{};
    s2s_header header{};
};

s2s_error* s2s_push_new(s2s_client* client, const char* port, s2s_stop* stop, s2s_push** push) {
    return guarded(push, [&] {
        return new s2s_push{
            required(client, "The client").client.begin_send(text_of(port, "The port"), token_of(stop))};
    });
}

s2s_error* s2s_push_next(s2s_push* push, const s2s_header* header) {
    return guarded([&] {
        const auto& given = required(header, "The header");
        std::vector<AttributeView> views;
        view_attributes(given.attributes, given.attribute_count, views);
        Attributes attributes;
        for (const auto& [name, value] : views) attributes.set(name, value);
        required(push, "The push").transaction.begin(attributes, given.content_size);
    });
}

s2s_error* s2s_push_write(s2s_push* push, const void* data, size_t size) {
    return guarded([&] {
        required(push, "The push").transaction.write(view_of({static_cast<const char*>(data), size}, "The data"));
    });
}

s2s_error* s2s_push_commit(s2s_push* push) {
    return guarded([&] { required(push, "The push").transaction.commit(); });
}

void s2s_push_free(s2s_push* push) {
    delete push;
}

s2s_error* s2s_pull_new(s2s_client* client, const char* port, uint32_t wait_ms, uint32_t flags, s2s_stop* stop,
                        s2s_pull** pull) {
    return guarded(pull, [&] {
        const auto& nifi = required(client, "The client").client;
        return new s2s_pull{
            nifi.begin_receive(text_of(port, "The port"), receive_options(wait_ms, flags), token_of(stop))};
    });
}

s2s_error* s2s_pull_next(s2s_pull* pull, const s2s_header** header) {
    return guarded(header, [&]() -> const s2s_header* {
        const auto next = required(pull, "The pull").transaction.next();
        if (!next) return nullptr;
        pull->attributes.clear();
        append_attributes(next->attributes, pull->attributes);
        pull->header = {pull->attributes.data(), pull->attributes.size(), next->content_size};
        return &pull->header;
    });
}

s2s_error* s2s_pull_read(s2s_pull* pull, s2s_bytes* content) {
    return guarded(content, [&] { return bytes_of(required(pull, "The pull").transaction.read()); });
}

s2s_error* s2s_pull_commit(s2s_pull* pull) {
    return guarded([&] { required(pull, "The pull").transaction.commit(); });
}

void s2s_pull_free(s2s_pull* pull) {
    delete pull;
}
