#pragma once

#include <s2s/s2s.h>
#include <s2s/client.hpp>

#include <span>
#include <stop_token>
#include <string_view>
#include <vector>

// What every function of the C API needs in order to take arguments from C, and to let no exception back.

struct s2s_client {
    s2s::Client client;
};

struct s2s_stop {
    std::stop_source source;
};

namespace s2s::c_api {

/// Only inside a `catch`.
s2s_error* current_error() noexcept;

template <class Call>
s2s_error* guarded(Call call) noexcept {
    try {
        call();
        return nullptr;
    } catch (...) {
        return current_error();
    }
}

[[noreturn]] void throw_null(std::string_view argument);

template <class T>
T& required(T* pointer, std::string_view argument) {
    if (pointer == nullptr) throw_null(argument);
    return *pointer;
}

/// Puts what `make` returns in `result`, which is zero if anything fails.
template <class T, class Make>
s2s_error* guarded(T* result, Make make) noexcept {
    return guarded([&] {
        required(result, "The place for the result") = T{};
        *result = make();
    });
}

template <class T>
std::span<const T> array_of(const T* items, std::size_t count, std::string_view argument) {
    if (items == nullptr && count > 0) throw_null(argument);
    return {items, count};
}

std::string_view text_of(const char* text, std::string_view argument);
std::string_view view_of(s2s_bytes bytes, std::string_view argument);
std::stop_token token_of(const s2s_stop* stop) noexcept;
ReceiveOptions receive_options(std::uint32_t wait_ms, std::uint32_t flags);

/// Replaces what `views` held.
void view_attributes(const s2s_attribute* attributes, std::size_t count, std::vector<AttributeView>& views);

inline s2s_bytes bytes_of(std::string_view view) noexcept {
    return {view.data(), view.size()};
}

void append_attributes(const AttributesView& attributes, std::vector<s2s_attribute>& list);

}  // namespace s2s::c_api
