#pragma once

#include <cstddef>

// A stream frees and allocates a buffer of about 1 MiB over and over. glibc gives each back to the kernel, and faulting
// its pages in again costs more than filling them, so the process keeps a few.

namespace s2s::core {

/// As `realloc`. Throws `bad_alloc`.
char* resize_buffer(char* buffer, std::size_t size);

void release_buffer(char* buffer, std::size_t size) noexcept;

}  // namespace s2s::core
