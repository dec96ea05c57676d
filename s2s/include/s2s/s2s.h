/* The C API of libs2s, a client for Apache NiFi's Site-to-Site protocol. Its ABI only ever grows.
 *
 * A function that can fail returns NULL on success, and otherwise an error that the caller frees. Its last argument,
 * if that is for a result, is then zeroed. No exception leaves the library. Calls block until they are done.
 *
 * Every handle has a _free function, which accepts NULL. Handles may be freed in any order, but not while a call uses
 * them. A client, a sender and a stop may be used by many threads at once, and the others by one at a time.
 * Freeing a batch, a push or a pull that was not committed rolls it back. The library copies what it is given. */
#pragma once

#include <s2s/export.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define S2S_CHECKED S2S_API __attribute__((warn_unused_result))

/* As "major.minor.patch". */
S2S_API const char* s2s_version(void);

/* ---- Errors ---- */

/* error.hpp says what each means. Later versions may add more. */
typedef enum s2s_code {
    S2S_OK = 0,
    S2S_BAD_CONFIG = 1,
    S2S_BAD_RECORD = 2,
    S2S_MISSING_VALUE = 3,
    S2S_TOO_LARGE = 4,
    S2S_MISUSE = 5,
    S2S_CANCELLED = 6,
    S2S_IO_ERROR = 7,
    S2S_UNREACHABLE = 8,
    S2S_TIMEOUT = 9,
    S2S_CONNECTION_LOST = 10,
    S2S_PROTOCOL_ERROR = 11,
    S2S_CHECKSUM_MISMATCH = 12,
    S2S_SERVER_ERROR = 13,
    S2S_TLS_ERROR = 14,
    S2S_LOGIN_FAILED = 15,
    S2S_FORBIDDEN = 16,
    S2S_UNKNOWN_PORT = 17,
    S2S_PORT_STOPPED = 18,
    S2S_DESTINATION_FULL = 19,
    S2S_UNKNOWN_TOPIC = 20
} s2s_code;

typedef struct s2s_error s2s_error;

/* These take NULL for success. The message names the cause and the fix, and lives as long as the error. */
S2S_API s2s_code s2s_error_code(const s2s_error* error);
S2S_API const char* s2s_error_message(const s2s_error* error);

/* The code in words, such as "unknown_port". The text is static. */
S2S_API const char* s2s_error_name(const s2s_error* error);

/* Whether the same call may succeed later with nothing changed. */
S2S_API bool s2s_error_is_transient(const s2s_error* error);

/* Whether NiFi may have committed all the same. If not, the transaction was certainly rolled back. */
S2S_API bool s2s_error_is_outcome_unknown(const s2s_error* error);

S2S_API void s2s_error_free(s2s_error* error);

/* ---- Data ---- */

/* Not terminated by NUL. `data` may be NULL if `size` is zero. */
typedef struct s2s_bytes {
    const char* data;
    size_t size;
} s2s_bytes;

/* Both are UTF-8. */
typedef struct s2s_attribute {
    s2s_bytes name;
    s2s_bytes value;
} s2s_attribute;

typedef struct s2s_flow_file {
    const s2s_attribute* attributes;
    size_t attribute_count;
    s2s_bytes content;
} s2s_flow_file;

/* What comes before content that is streamed. */
typedef struct s2s_header {
    const s2s_attribute* attributes;
    size_t attribute_count;
    uint64_t content_size;
} s2s_header;

/* ---- Cancelling ---- */

/* Any function that takes a stop also takes NULL. */
typedef struct s2s_stop s2s_stop;

S2S_CHECKED s2s_error* s2s_stop_new(s2s_stop** stop);

/* From any thread, but not from a signal handler. For good, it cancels each call that was given this stop, and each
 * batch, sender, push and pull that such a call made. Their calls then fail with S2S_CANCELLED. */
S2S_API void s2s_stop_request(s2s_stop* stop);
S2S_API void s2s_stop_free(s2s_stop* stop);

/* ---- Clients ---- */

/* As {"url", "https://nifi:8443"}, {"tls.ca", "ca.pem"} or {"timeout", "30 secs"}. Of a repeated name, the last wins.
 */
typedef struct s2s_setting {
    const char* name;
    const char* value;
} s2s_setting;

typedef enum s2s_log_level { S2S_LOG_DEBUG = 0, S2S_LOG_INFO = 1, S2S_LOG_WARNING = 2 } s2s_log_level;

/* Runs on the client's own thread, until the client and all that was made from it are freed.
 * It must not block, or call the library. */
typedef void (*s2s_log_function)(void* user_data, s2s_log_level level, const char* message);

typedef struct s2s_client s2s_client;

/* Finds what is wrong with settings, without reading a file or using the network. */
S2S_CHECKED s2s_error* s2s_settings_check(const s2s_setting* settings, size_t count);

/* Reads the TLS files and starts one thread. It connects on first use. `log` may be NULL. */
S2S_CHECKED s2s_error* s2s_client_new(const s2s_setting* settings, size_t count, s2s_log_function log, void* user_data,
                                      s2s_client** client);
S2S_API void s2s_client_free(s2s_client* client);

/* ---- Whole batches. A port is given by name or by id. ---- */

/* Sends one transaction, and returns once NiFi has committed it. */
S2S_CHECKED s2s_error* s2s_send(s2s_client* client, const char* port, const s2s_flow_file* flow_files, size_t count,
                                s2s_stop* stop);

/* A flag for receiving: the data may be held longer than `timeout`, or much of it at once. That takes HTTP. */
#define S2S_LONG_HOLD 1U

/* FlowFiles that NiFi holds until they are committed. */
typedef struct s2s_batch s2s_batch;

/* Takes one batch. It is empty if the port has had nothing for `wait_ms`. */
S2S_CHECKED s2s_error* s2s_receive(s2s_client* client, const char* port, uint32_t wait_ms, uint32_t flags,
                                   s2s_stop* stop, s2s_batch** batch);

/* The array, and all that it points to, lives as long as the batch. A commit does not end that. */
S2S_API size_t s2s_batch_count(const s2s_batch* batch);
S2S_API const s2s_flow_file* s2s_batch_flow_files(const s2s_batch* batch);

/* The one buffer in which all names, values and contents of the batch lie, so that a binding can wrap it once and
 * use offsets. What lies between them is not specified. */
S2S_API s2s_bytes s2s_batch_buffer(const s2s_batch* batch);

/* Frees the FlowFiles' memory, so that many batches can be held. The batch then counts none, and can be committed. */
S2S_API void s2s_batch_clear(s2s_batch* batch);

/* Tells NiFi to forget the FlowFiles, and returns once it has. Store them first. After an error they may come again,
 * and after S2S_CHECKSUM_MISMATCH what was stored is damaged. */
S2S_CHECKED s2s_error* s2s_batch_commit(s2s_batch* batch);
S2S_API void s2s_batch_free(s2s_batch* batch);

/* ---- A sender, which gathers FlowFiles into transactions and uploads each while the one before commits ---- */

typedef struct s2s_sender s2s_sender;

/* `parallel` transactions run side by side. Order holds only with 1, and 0 means one for each node, up to four.
 * A transient fault is waited out for `retry_for_ms`. Any other, and an unknown outcome, fails the next call.
 * Nothing is dropped then: the call after that sends the rest again. */
S2S_CHECKED s2s_error* s2s_sender_new(s2s_client* client, const char* port, size_t parallel, uint32_t retry_for_ms,
                                      s2s_stop* stop, s2s_sender** sender);

/* Blocks while the sender is full. After an error, this FlowFile was not taken. */
S2S_CHECKED s2s_error* s2s_sender_submit(s2s_sender* sender, const s2s_flow_file* flow_file);

/* Returns once NiFi has committed all that was submitted before. */
S2S_CHECKED s2s_error* s2s_sender_flush(s2s_sender* sender);

/* How many FlowFiles, counted from the first and with no gap, NiFi has committed. */
S2S_API uint64_t s2s_sender_committed(const s2s_sender* sender);

/* Abandons what is not yet committed. */
S2S_API void s2s_sender_free(s2s_sender* sender);

/* ---- Streams: one transaction with content of any size, in bounded memory ---- */

typedef struct s2s_push s2s_push;

S2S_CHECKED s2s_error* s2s_push_new(s2s_client* client, const char* port, s2s_stop* stop, s2s_push** push);

/* Starts a FlowFile. Exactly `content_size` bytes must follow through s2s_push_write. */
S2S_CHECKED s2s_error* s2s_push_next(s2s_push* push, const s2s_header* header);
S2S_CHECKED s2s_error* s2s_push_write(s2s_push* push, const void* data, size_t size);
S2S_CHECKED s2s_error* s2s_push_commit(s2s_push* push);
S2S_API void s2s_push_free(s2s_push* push);

typedef struct s2s_pull s2s_pull;

/* The arguments are those of s2s_receive. */
S2S_CHECKED s2s_error* s2s_pull_new(s2s_client* client, const char* port, uint32_t wait_ms, uint32_t flags,
                                    s2s_stop* stop, s2s_pull** pull);

/* Moves to the next FlowFile, past any content left unread. The header is valid until this is called again, and is
 * NULL at the end of the transaction. */
S2S_CHECKED s2s_error* s2s_pull_next(s2s_pull* pull, const s2s_header** header);

/* The next run of this FlowFile's content, valid until the next call on the pull. It is empty at the end. */
S2S_CHECKED s2s_error* s2s_pull_read(s2s_pull* pull, s2s_bytes* content);

/* As s2s_batch_commit. NiFi cannot commit in part, so s2s_pull_next must have reached the end. */
S2S_CHECKED s2s_error* s2s_pull_commit(s2s_pull* pull);
S2S_API void s2s_pull_free(s2s_pull* pull);

#undef S2S_CHECKED

#ifdef __cplusplus
}
#endif
