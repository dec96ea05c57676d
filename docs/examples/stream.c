/* Sends a file of any size to an input port, then copies one transaction from an output port to standard output. */

#include <s2s/s2s.h>

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static void die(const char* what) {
    perror(what);
    exit(1);
}

static s2s_error* upload(s2s_client* nifi, const char* port, const char* path) {
    struct stat status;
    FILE* file = fopen(path, "rb");
    if (!file || stat(path, &status) != 0) die(path);
    const s2s_header header = {NULL, 0, (uint64_t)status.st_size};

    s2s_push* push = NULL;
    s2s_error* error = s2s_push_new(nifi, port, NULL, &push);
    if (!error) error = s2s_push_next(push, &header);
    while (!error && !feof(file) && !ferror(file)) {
        char run[65536];
        error = s2s_push_write(push, run, fread(run, 1, sizeof run, file));
    }
    if (!error) error = s2s_push_commit(push); /* This fails unless as many bytes came as were announced. */
    s2s_push_free(push);
    fclose(file);
    return error;
}

static s2s_error* download(s2s_client* nifi, const char* port) {
    s2s_pull* pull = NULL;
    const s2s_header* header = NULL;
    s2s_error* error = s2s_pull_new(nifi, port, 10000, 0, NULL, &pull);
    while (!error && !(error = s2s_pull_next(pull, &header)) && header) {
        s2s_bytes run;
        while (!(error = s2s_pull_read(pull, &run)) && run.size > 0) {
            if (fwrite(run.data, 1, run.size, stdout) != run.size) die("standard output");
        }
    }
    if (fflush(stdout) != 0) die("standard output");
    if (!error) error = s2s_pull_commit(pull);
    s2s_pull_free(pull);
    return error;
}

int main(int argc, char** argv) {
    if (argc != 5) {
        fputs("usage: stream_c URL INPUT_PORT OUTPUT_PORT FILE\n", stderr);
        return 2;
    }
    const s2s_setting url = {"url", argv[1]};
    s2s_client* nifi = NULL;
    s2s_error* error = s2s_client_new(&url, 1, NULL, NULL, &nifi);
    if (!error) error = upload(nifi, argv[2], argv[4]);
    if (!error) error = download(nifi, argv[3]);

    const int status = error ? 1 : 0;
    if (error) fprintf(stderr, "%s [%s]\n", s2s_error_message(error), s2s_error_name(error));
    s2s_error_free(error);
    s2s_client_free(nifi);
    return status;
}
