#include "data/spare_buffers.hpp"

#include <malloc.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <new>

namespace s2s::core {
namespace {

std::array<std::atomic<char*>, 3> spares{};

bool is_worth_keeping([[maybe_unused]] std::size_t size) noexcept {
#ifdef __SANITIZE_ADDRESS__
    return false;  // A spare would hide a use after free.
#else
    return size >= 256U << 10U && size <= 2U << 20U;
#endif
}

/// One that does not fit closely is freed, so that the spares follow the load and no batch holds much more than it
/// says.
char* take_spare(std::size_t size) noexcept {
    for (auto& slot : spares) {
        auto* spare = slot.exchange(nullptr);
        if (spare == nullptr) continue;
        const auto has = malloc_usable_size(spare);
        if (has >= size && has - size <= size / 4) return spare;
        std::free(spare);
    }
    return nullptr;
}

}  // namespace

char* resize_buffer(char* buffer, std::size_t size) {
    if (auto* spare = buffer == nullptr && is_worth_keeping(size) ? take_spare(size) : nullptr) return spare;
    // Unlike a vector, realloc neither zeroes the new part nor copies a large buffer.
    auto* grown = static_cast<char*>(std::realloc(buffer, size));
    if (grown == nullptr) throw std::bad_alloc{};
    return grown;
}

void release_buffer(char* buffer, std::size_t size) noexcept {
    if (is_worth_keeping(size)) {
        for (auto& slot : spares) {
            if (char* none = nullptr; slot.compare_exchange_strong(none, buffer)) return;
        }
    }
    std::free(buffer);
}

}  // namespace s2s::core
