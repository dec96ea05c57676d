#include "c_api/boundary.hpp"

#include <new>

struct s2s_error {
    s2s::Error error;
};

namespace s2s::c_api {
namespace {

/// Made in advance, as there may be no memory for it when it is needed.
// NOLINTNEXTLINE(bugprone-throwing-static-initialization)
s2s_error out_of_memory{{ErrorCode::io_error, "There is not enough memory."}};

Error current_as_error() {
    try {
        throw;
    } catch (const Error& error) {
        return error;
    } catch (const std::bad_alloc&) {
        throw;
    } catch (const std::exception& error) {
        return {ErrorCode::io_error, std::string{"The library failed: "} + error.what()};
    } catch (...) {
        return {ErrorCode::io_error, "The library failed, and the cause is not known."};
    }
}

}  // namespace

s2s_error* current_error() noexcept {
    try {
        return new s2s_error{current_as_error()};
    } catch (const std::bad_alloc&) {
        return &out_of_memory;
    }
}

}  // namespace s2s::c_api

s2s_code s2s_error_code(const s2s_error* error) {
    return error != nullptr ? static_cast<s2s_code>(error->error.code()) : S2S_OK;
}

const char* s2s_error_message(const s2s_error* error) {
    return error != nullptr ? error->error.what() : "";
}

const char* s2s_error_name(const s2s_error* error) {
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): each name is a whole literal
    return error != nullptr ? to_string(error->error.code()).data() : "ok";
}

bool s2s_error_is_transient(const s2s_error* error) {
    return error != nullptr && error->error.transient();
}

bool s2s_error_is_outcome_unknown(const s2s_error* error) {
    return error != nullptr && error->error.outcome() == s2s::Outcome::unknown;
}

void s2s_error_free(s2s_error* error) {
    if (error != &s2s::c_api::out_of_memory) delete error;
}
