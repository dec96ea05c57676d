#pragma once

#include <memory>

namespace s2s::core {

template <auto Free>
struct Freeing {
    template <class T>
    void operator()(T* pointer) const noexcept {
        Free(pointer);
    }
};

/// An object of a C library, with the function that frees it.
template <class T, auto Free>
using Owned = std::unique_ptr<T, Freeing<Free>>;

}  // namespace s2s::core
