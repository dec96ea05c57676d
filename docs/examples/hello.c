/* Sends a FlowFile to an input port, then prints a batch from an output port. */

#include <s2s/s2s.h>

#include <stdio.h>
#include <string.h>

static s2s_bytes text(const char* string) {
    return (s2s_bytes){string, strlen(string)};
}

static bool print_batch(const s2s_batch* batch) {
    const s2s_flow_file* flow_files = s2s_batch_flow_files(batch);
    for (size_t i = 0; i < s2s_batch_count(batch); ++i) {
        for (size_t j = 0; j < flow_files[i].attribute_count; ++j) {
            const s2s_attribute attribute = flow_files[i].attributes[j];
            if (attribute.name.size == 8 && memcmp(attribute.name.data, "filename", 8) == 0) {
                printf("%.*s: ", (int)attribute.value.size, attribute.value.data);
            }
        }
        fwrite(flow_files[i].content.data, 1, flow_files[i].content.size, stdout);
        putchar('\n');
    }
    return fflush(stdout) == 0 && !ferror(stdout);
}

int main(int argc, char** argv) {
    if (argc != 4) {
        fputs("usage: hello_c URL INPUT_PORT OUTPUT_PORT\n", stderr);
        return 2;
    }
    const s2s_setting settings[] = {{"url", argv[1]}, {"timeout", "30 secs"}};
    const s2s_attribute filename = {text("filename"), text("hello.txt")};
    const s2s_flow_file greeting = {&filename, 1, text("Hello from C")};
    s2s_client* nifi = NULL;
    s2s_batch* batch = NULL;

    s2s_error* error = s2s_client_new(settings, 2, NULL, NULL, &nifi);
    if (!error) error = s2s_send(nifi, argv[2], &greeting, 1, NULL);
    if (!error) error = s2s_receive(nifi, argv[3], 10000, 0, NULL, &batch);
    const bool printed = !error && print_batch(batch);
    if (printed) error = s2s_batch_commit(batch);

    const int status = printed && !error ? 0 : 1;
    if (error) fprintf(stderr, "%s [%s]\n", s2s_error_message(error), s2s_error_name(error));
    s2s_error_free(error);
    s2s_batch_free(batch); /* Without a commit, this gives the FlowFiles back to NiFi. */
    s2s_client_free(nifi);
    return status;
}
