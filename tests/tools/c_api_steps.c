/* Scenarios for interop/tests/test_c_api.py, which judges what they print: s2s-c-api-steps URL TRANSPORT SCENARIO PORT
 */

#include <s2s/s2s.h>

#include <inttypes.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BYTES(literal) {(literal), sizeof(literal) - 1}

static s2s_client* client;
static s2s_stop* stop;
static const char* port;

static void must(s2s_error* error) {
    if (!error) return;
    fprintf(stderr, "%s [%s]\n", s2s_error_message(error), s2s_error_name(error));
    abort();
}

static void tell(s2s_error* error) {
    puts(s2s_error_name(error));
    s2s_error_free(error);
}

static void print_hex(s2s_bytes bytes) {
    for (size_t i = 0; i < bytes.size; ++i) printf("%02x", (unsigned char)bytes.data[i]);
}

/* Goes by offset, as a binding would. What is not in the buffer ends the program. */
static void print_from(s2s_bytes buffer, s2s_bytes bytes) {
    const uintptr_t offset = (uintptr_t)bytes.data - (uintptr_t)buffer.data;
    if (offset > buffer.size || bytes.size > buffer.size - offset) abort();
    print_hex((s2s_bytes){buffer.data + offset, bytes.size});
}

static void send_batches(void) {
    const s2s_attribute attributes[] = {{BYTES("nul"), BYTES("a\0b")}, {BYTES("é"), {NULL, 0}}};
    const s2s_attribute blank = {BYTES(" "), BYTES("x")};
    const s2s_flow_file flow_files[] = {
        {attributes, 2, BYTES("\0\xff\n")}, {NULL, 0, {NULL, 0}}, {&blank, 1, BYTES("")}};
    tell(s2s_send(client, port, flow_files, 2, NULL));
    tell(s2s_send(client, port, flow_files, 3, NULL));
}

static void receive_batch(void) {
    s2s_batch* batch = NULL;
    must(s2s_receive(client, port, 0, 0, NULL, &batch));
    s2s_client_free(client);
    client = NULL;
    s2s_error* commit = s2s_batch_commit(batch);

    const s2s_bytes buffer = s2s_batch_buffer(batch);
    for (size_t i = 0; i < s2s_batch_count(batch); ++i) {
        const s2s_flow_file flow_file = s2s_batch_flow_files(batch)[i];
        for (size_t j = 0; j < flow_file.attribute_count; ++j) {
            print_from(buffer, flow_file.attributes[j].name);
            putchar(',');
            print_from(buffer, flow_file.attributes[j].value);
            putchar(',');
        }
        print_from(buffer, flow_file.content);
        putchar('\n');
    }
    tell(commit);
    s2s_batch_clear(batch);
    if (s2s_batch_count(batch) + s2s_batch_buffer(batch).size > 0) abort();
    s2s_batch_free(batch);
}

static void pull_stream(void) {
    s2s_pull* pull = NULL;
    const s2s_header* header = NULL;
    must(s2s_pull_new(client, port, 0, 0, NULL, &pull));
    for (must(s2s_pull_next(pull, &header)); header; must(s2s_pull_next(pull, &header))) {
        /* The header is read last, as it must outlast the content. */
        char* content = malloc(header->content_size + 1);
        size_t size = 0;
        s2s_bytes run;
        for (must(s2s_pull_read(pull, &run)); run.size > 0; must(s2s_pull_read(pull, &run))) {
            memcpy(content + size, run.data, run.size);
            size += run.size;
        }
        for (size_t i = 0; i < header->attribute_count; ++i) {
            print_hex(header->attributes[i].name);
            putchar(',');
            print_hex(header->attributes[i].value);
            putchar(',');
        }
        print_hex((s2s_bytes){content, header->content_size});
        putchar('\n');
        free(content);
    }
    tell(s2s_pull_commit(pull));
    s2s_pull_free(pull);
}

static void give_back(void) {
    for (int round = 0; round < 2; ++round) {
        s2s_batch* batch = NULL;
        must(s2s_receive(client, port, 4000, 0, stop, &batch));
        printf("%zu\n", s2s_batch_count(batch));
        if (round == 1) {
            s2s_stop_request(stop);
            tell(s2s_batch_commit(batch));
        }
        s2s_batch_free(batch);
    }
}

static void* stop_soon(void* unused) {
    poll(NULL, 0, 300);
    s2s_stop_request(stop);
    return unused;
}

static void stop_waiting(void) {
    pthread_t stopper;
    if (pthread_create(&stopper, NULL, stop_soon, NULL) != 0) abort();
    s2s_batch* batch = NULL;
    tell(s2s_receive(client, port, 60000, 0, stop, &batch));
    s2s_batch_free(batch);
    pthread_join(stopper, NULL);
}

static void send_many(void) {
    s2s_sender* sender = NULL;
    must(s2s_sender_new(client, port, 1, 10000, NULL, &sender));
    for (int number = 0; number < 3000; ++number) {
        char digits[16];
        const s2s_flow_file flow_file = {NULL, 0, {digits, (size_t)snprintf(digits, sizeof digits, "%d", number)}};
        must(s2s_sender_submit(sender, &flow_file));
    }
    tell(s2s_sender_flush(sender));
    printf("%" PRIu64 "\n", s2s_sender_committed(sender));
    s2s_sender_free(sender);
}

static void push_streams(void) {
    enum { freed, cut_short, stopped, whole };
    const s2s_attribute attribute = {BYTES("k"), BYTES("v")};
    const s2s_header header = {&attribute, 1, 6};
    for (int kind = freed; kind <= whole; ++kind) {
        s2s_push* push = NULL;
        must(s2s_push_new(client, port, kind == stopped ? stop : NULL, &push));
        must(s2s_push_next(push, &header));
        must(s2s_push_write(push, "abc", 3));
        if (kind != cut_short) must(s2s_push_write(push, "def", 3));
        if (kind == stopped) s2s_stop_request(stop);
        if (kind != freed) tell(s2s_push_commit(push));
        s2s_push_free(push);
    }
}

static void log_line(void* stream, s2s_log_level level, const char* message) {
    fprintf(stream, "log %d: %s\n", (int)level, message);
}

int main(int argc, char** argv) {
    static const struct {
        const char* name;
        void (*run)(void);
    } scenarios[] = {{"send", send_batches},   {"receive", receive_batch},     {"pull", pull_stream},
                     {"give-back", give_back}, {"stop-waiting", stop_waiting}, {"sender", send_many},
                     {"push", push_streams}};
    if (argc != 5) return 2;
    const s2s_setting settings[] = {{"url", argv[1]}, {"transport", argv[2]}, {"batch.time", "1m"}};
    port = argv[4];
    must(s2s_stop_new(&stop));
    must(s2s_client_new(settings, 3, log_line, stderr, &client));
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; ++i) {
        if (strcmp(scenarios[i].name, argv[3]) == 0) scenarios[i].run();
    }
    s2s_client_free(client);
    s2s_stop_free(stop);
    return 0;
}
