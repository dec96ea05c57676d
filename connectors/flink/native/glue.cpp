// The methods of s2s.flink.Native, over the C API. No native thread enters the JVM, and nothing here outlives a call
// with a reference into it, so a job's class loader can always be collected.

#include "core.h"

#include <s2s/s2s.h>

#include <endian.h>
#include <openssl/crypto.h>

#include <array>
#include <cstring>
#include <limits>
#include <memory>
#include <mutex>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace {

constexpr std::size_t most_unread_log = 64U << 10U;

template <class T, void (*Free)(T*)>
struct Freeing {
    void operator()(T* handle) const noexcept { Free(handle); }
};
template <class T, void (*Free)(T*)>
using Handle = std::unique_ptr<T, Freeing<T, Free>>;

struct Failure {
    std::shared_ptr<s2s_error> error;
};

/// The JVM has an exception waiting already.
struct JavaFailure {};

struct Session {
    std::string port;
    std::mutex log_mutex;
    std::string log;  ///< Each entry is a digit for its level, the message, and NUL.
    Handle<s2s_stop, s2s_stop_free> stop;
    Handle<s2s_client, s2s_client_free> client;
    Handle<s2s_sender, s2s_sender_free> sender;
};

void check(s2s_error* error) {
    if (error != nullptr) throw Failure{{error, s2s_error_free}};
}

template <class T>
T* from_handle(jlong handle) {
    return reinterpret_cast<T*>(handle);  // NOLINT(performance-no-int-to-ptr): Java keeps a pointer as a long.
}

jint to_int(std::size_t size) {
    if (size > std::numeric_limits<jint>::max() - 8) throw std::length_error{"Java has no array of 2 GB."};
    return static_cast<jint>(size);
}

std::string from_java(JNIEnv* java, jbyteArray array, jint from, jint to) {
    std::string bytes(to - from, '\0');
    java->GetByteArrayRegion(array, from, to - from, reinterpret_cast<jbyte*>(bytes.data()));
    if (java->ExceptionCheck() == JNI_TRUE) throw JavaFailure{};
    return bytes;
}

std::string from_java(JNIEnv* java, jbyteArray array) {
    return from_java(java, array, 0, java->GetArrayLength(array));
}

/// Text crosses as bytes too, since JNI's own strings are not quite UTF-8.
jbyteArray to_java(JNIEnv* java, std::string_view bytes) {
    const auto size = to_int(bytes.size());
    auto* array = java->NewByteArray(size);
    if (array == nullptr) throw JavaFailure{};
    java->SetByteArrayRegion(array, 0, size, reinterpret_cast<const jbyte*>(bytes.data()));
    return array;
}

void throw_in_java(JNIEnv* java, const char* code, const char* message, bool passing) {
    auto* type = java->FindClass("s2s/flink/NiFiException");
    auto* make = type != nullptr ? java->GetMethodID(type, "<init>", "([B[BZ)V") : nullptr;
    if (make == nullptr) return;
    auto* code_bytes = to_java(java, code);
    auto* made = java->NewObject(type, make, code_bytes, to_java(java, message), static_cast<jboolean>(passing));
    if (made != nullptr) java->Throw(static_cast<jthrowable>(made));
}

template <class Call>
auto guarded(JNIEnv* java, Call call) noexcept -> decltype(call()) {
    try {
        try {
            return call();
        } catch (const Failure& failure) {
            const auto* error = failure.error.get();
            const bool in_doubt = s2s_error_is_outcome_unknown(error) && s2s_error_code(error) != S2S_CANCELLED;
            throw_in_java(java, s2s_error_name(error), s2s_error_message(error),
                          s2s_error_is_transient(error) || in_doubt);
        } catch (const std::exception& error) {
            throw_in_java(java, "io_error", error.what(), false);
        }
    } catch (...) {  // NOLINT(bugprone-empty-catch): the JVM has its own exception to throw.
    }
    return decltype(call())();
}

/// Names and values by turns, each ended by NUL.
std::vector<s2s_setting> settings_in(const std::string& words) {
    std::vector<s2s_setting> settings;
    for (const char* name = words.data(); name < words.data() + words.size();) {
        const char* value = name + std::strlen(name) + 1;
        settings.push_back({name, value});
        name = value + std::strlen(value) + 1;
    }
    return settings;
}

void keep_log(void* user_data, s2s_log_level level, const char* message) {
    auto& session = *static_cast<Session*>(user_data);
    const std::lock_guard lock{session.log_mutex};
    if (session.log.size() < most_unread_log) session.log.append(std::to_string(level)).append(message) += '\0';
}

void check_settings(JNIEnv* java, jclass, jbyteArray words) {
    guarded(java, [&] {
        const auto text = from_java(java, words);
        const auto settings = settings_in(text);
        check(s2s_settings_check(settings.data(), settings.size()));
    });
}

jlong open_session(JNIEnv* java, jclass, jbyteArray words, jbyteArray port) {
    return guarded(java, [&] {
        const auto text = from_java(java, words);
        const auto settings = settings_in(text);
        auto session = std::make_unique<Session>();
        session->port = from_java(java, port);
        s2s_stop* stop = nullptr;
        check(s2s_stop_new(&stop));
        session->stop.reset(stop);
        s2s_client* client = nullptr;
        check(s2s_client_new(settings.data(), settings.size(), keep_log, session.get(), &client));
        session->client.reset(client);
        return reinterpret_cast<jlong>(session.release());
    });
}

void cancel_session(JNIEnv*, jclass, jlong session) {
    s2s_stop_request(from_handle<Session>(session)->stop.get());
}

void free_session(JNIEnv*, jclass, jlong session) {
    delete from_handle<Session>(session);
}

jbyteArray take_log(JNIEnv* java, jclass, jlong handle) {
    return guarded(java, [&]() -> jbyteArray {
        auto& session = *from_handle<Session>(handle);
        std::unique_lock lock{session.log_mutex};
        const auto log = std::exchange(session.log, {});
        lock.unlock();
        return log.empty() ? nullptr : to_java(java, log);
    });
}

jlong receive(JNIEnv* java, jclass, jlong handle, jint wait_ms) {
    return guarded(java, [&]() -> jlong {
        const auto& session = *from_handle<Session>(handle);
        s2s_batch* batch = nullptr;
        check(s2s_receive(session.client.get(), session.port.c_str(), wait_ms, S2S_LONG_HOLD, session.stop.get(),
                          &batch));
        if (s2s_batch_count(batch) > 0) return reinterpret_cast<jlong>(batch);
        s2s_batch_free(batch);
        return 0;
    });
}

jintArray batch_index(JNIEnv* java, jclass, jlong handle) {
    return guarded(java, [&] {
        const auto* batch = from_handle<s2s_batch>(handle);
        const auto* start = s2s_batch_buffer(batch).data;
        std::vector<jint> index;
        const auto add = [&](s2s_bytes run) {
            index.push_back(run.size > 0 ? to_int(run.data - start) : 0);
            index.push_back(to_int(run.size));
        };
        for (const auto& flow_file : std::span{s2s_batch_flow_files(batch), s2s_batch_count(batch)}) {
            index.push_back(to_int(flow_file.attribute_count));
            for (const auto& [name, value] : std::span{flow_file.attributes, flow_file.attribute_count}) {
                add(name);
                add(value);
            }
            add(flow_file.content);
        }
        auto* array = java->NewIntArray(to_int(index.size()));
        if (array == nullptr) throw JavaFailure{};
        java->SetIntArrayRegion(array, 0, to_int(index.size()), index.data());
        return array;
    });
}

jbyteArray take_batch_bytes(JNIEnv* java, jclass, jlong handle) {
    return guarded(java, [&] {
        auto* batch = from_handle<s2s_batch>(handle);
        const auto buffer = s2s_batch_buffer(batch);
        auto* bytes = to_java(java, {buffer.data, buffer.size});
        s2s_batch_clear(batch);
        return bytes;
    });
}

void commit_batch(JNIEnv* java, jclass, jlong batch) {
    guarded(java, [&] { check(s2s_batch_commit(from_handle<s2s_batch>(batch))); });
}

void free_batch(JNIEnv*, jclass, jlong batch) {
    s2s_batch_free(from_handle<s2s_batch>(batch));
}

void start_sending(JNIEnv* java, jclass, jlong handle, jint retry_for_ms) {
    guarded(java, [&] {
        auto& session = *from_handle<Session>(handle);
        s2s_sender* sender = nullptr;
        check(s2s_sender_new(session.client.get(), session.port.c_str(), 0, retry_for_ms, session.stop.get(), &sender));
        session.sender.reset(sender);
    });
}

s2s_bytes take_bytes(std::string_view& rest, std::size_t size) {
    if (size > rest.size()) throw std::out_of_range{"The sink's buffer ends inside a FlowFile."};
    const auto taken = rest.substr(0, size);
    const s2s_bytes run{taken.data(), taken.size()};
    rest.remove_prefix(size);
    return run;
}

std::uint32_t take_number(std::string_view& rest) {
    std::uint32_t number = 0;
    std::memcpy(&number, take_bytes(rest, sizeof number).data, sizeof number);
    return be32toh(number);
}

s2s_bytes take_run(std::string_view& rest) {
    return take_bytes(rest, take_number(rest));
}

void submit(JNIEnv* java, jclass, jlong handle, jbyteArray packets, jint end, jintArray position) {
    guarded(java, [&] {
        jint from = 0;
        java->GetIntArrayRegion(position, 0, 1, &from);
        const auto bytes = from_java(java, packets, from, end);
        std::vector<s2s_attribute> attributes;
        s2s_error* error = nullptr;
        for (std::string_view rest = bytes; !rest.empty() && error == nullptr;) {
            attributes.resize(take_number(rest));
            for (auto& attribute : attributes) attribute = {take_run(rest), take_run(rest)};
            const s2s_flow_file flow_file{attributes.data(), attributes.size(), take_run(rest)};
            error = s2s_sender_submit(from_handle<Session>(handle)->sender.get(), &flow_file);
            if (error == nullptr) from = end - static_cast<jint>(rest.size());
        }
        java->SetIntArrayRegion(position, 0, 1, &from);
        check(error);
    });
}

void flush(JNIEnv* java, jclass, jlong session) {
    guarded(java, [&] { check(s2s_sender_flush(from_handle<Session>(session)->sender.get())); });
}

template <class Function>
JNINativeMethod method(const char* name, const char* signature, Function* function) {
    return {const_cast<char*>(name), const_cast<char*>(signature), reinterpret_cast<void*>(function)};
}

}  // namespace

jint s2s_flink_register(JavaVM* machine) {
    // The JVM exits while jobs still run, and OpenSSL must not be torn down under them.
    OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);
    JNIEnv* java = nullptr;
    if (machine->GetEnv(reinterpret_cast<void**>(&java), JNI_VERSION_1_8) != JNI_OK) return JNI_ERR;
    const std::array methods{
        method("checkSettings", "([B)V", check_settings),
        method("openSession", "([B[B)J", open_session),
        method("cancelSession", "(J)V", cancel_session),
        method("freeSession", "(J)V", free_session),
        method("takeLog", "(J)[B", take_log),
        method("receive", "(JI)J", receive),
        method("batchIndex", "(J)[I", batch_index),
        method("takeBatchBytes", "(J)[B", take_batch_bytes),
        method("commitBatch", "(J)V", commit_batch),
        method("freeBatch", "(J)V", free_batch),
        method("startSending", "(JI)V", start_sending),
        method("submit", "(J[BI[I)V", submit),
        method("flush", "(J)V", flush),
    };
    auto* type = java->FindClass("s2s/flink/Native");
    if (type == nullptr || java->RegisterNatives(type, methods.data(), methods.size()) != JNI_OK) return JNI_ERR;
    return JNI_VERSION_1_8;
}
