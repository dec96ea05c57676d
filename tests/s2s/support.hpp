#pragma once

#include <s2s/client.hpp>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <thread>

namespace s2s {

inline void PrintTo(const FlowFile& flow_file, std::ostream* out) {
    *out << flow_file.attributes.size() << " attributes, " << flow_file.content.size() << " bytes from "
         << testing::PrintToString(flow_file.content.substr(0, 20));
}

inline void PrintTo(ErrorCode code, std::ostream* out) {
    *out << to_string(code);
}

inline void PrintTo(Outcome outcome, std::ostream* out) {
    *out << to_string(outcome);
}

inline void PrintTo(Transport transport, std::ostream* out) {
    *out << to_string(transport);
}

inline const auto both_transports = testing::Values(Transport::raw, Transport::http);

inline std::vector<FlowFile> numbered(std::size_t count, std::size_t first = 0) {
    std::vector<FlowFile> flow_files;
    for (auto number = first; number < first + count; ++number) {
        flow_files.push_back({{{"n", std::to_string(number)}}, "content " + std::to_string(number)});
    }
    return flow_files;
}

/// Bytes in which no shift or swap goes unseen.
inline std::string noise(std::size_t size) {
    std::string bytes(size, '\0');
    std::uint32_t state = 1;
    for (auto& byte : bytes) byte = static_cast<char>((state = state * 1664525U + 1013904223U) >> 24U);
    return bytes;
}

inline std::vector<FlowFile> owned(const Batch& batch) {
    std::vector<FlowFile> flow_files;
    for (const auto flow_file : batch) flow_files.push_back(flow_file.to_owned());
    return flow_files;
}

template <class Call>
std::optional<Error> error_if_any(Call call) {
    try {
        call();
    } catch (const Error& error) {
        return error;
    }
    return std::nullopt;
}

template <class Call>
Error error_of(Call call) {
    if (auto error = error_if_any(call)) return *error;
    throw std::logic_error{"The call did not fail."};
}

template <class Condition>
bool eventually(Condition condition) {
    const auto give_up = std::chrono::steady_clock::now() + std::chrono::seconds{30};
    while (!condition()) {
        if (std::chrono::steady_clock::now() > give_up) return false;
        std::this_thread::sleep_for(std::chrono::milliseconds{2});
    }
    return true;
}

}  // namespace s2s
