#include "c_api/boundary.hpp"

namespace s2s::c_api {

void throw_null(std::string_view argument) {
    throw Error{ErrorCode::misuse, std::string{argument} + " is NULL."};
}

std::string_view text_of(const char* text, std::string_view argument) {
    if (text == nullptr) throw_null(argument);
    return text;
}

std::string_view view_of(s2s_bytes bytes, std::string_view argument) {
    const auto checked = array_of(bytes.data, bytes.size, argument);
    return checked.empty() ? "" : std::string_view{checked.data(), checked.size()};
}

std::stop_token token_of(const s2s_stop* stop) noexcept {
    return stop != nullptr ? stop->source.get_token() : std::stop_token{};
}

ReceiveOptions receive_options(std::uint32_t wait_ms, std::uint32_t flags) {
    if ((flags & ~S2S_LONG_HOLD) != 0) {
        throw Error{ErrorCode::misuse,
                    "The flags have a bit that this version does not know. Pass 0 or S2S_LONG_HOLD."};
    }
    return {.wait = std::chrono::milliseconds{wait_ms}, .long_hold = (flags & S2S_LONG_HOLD) != 0};
}

void view_attributes(const s2s_attribute* attributes, std::size_t count, std::vector<AttributeView>& views) {
    views.clear();
    for (const auto& [name, value] : array_of(attributes, count, "The array of attributes")) {
        views.emplace_back(view_of(name, "An attribute's name"), view_of(value, "An attribute's value"));
    }
}

void append_attributes(const AttributesView& attributes, std::vector<s2s_attribute>& list) {
    for (const auto& [name, value] : attributes) list.push_back({bytes_of(name), bytes_of(value)});
}

}  // namespace s2s::c_api
