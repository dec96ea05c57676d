#include "wire/checksum.hpp"

#include <s2s/core/crc32.hpp>

#ifdef S2S_HAVE_ISAL
#include <isa-l/crc.h>
#else
#include <zlib.h>
#endif

namespace s2s::core {

std::uint32_t crc32_of(std::string_view bytes, std::uint32_t before) noexcept {
    if (bytes.empty()) return before;  // zlib takes a null pointer as a request to start again.
    const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
#ifdef S2S_HAVE_ISAL
    return crc32_gzip_refl(before, data, bytes.size());
#else
    return static_cast<std::uint32_t>(crc32_z(before, data, bytes.size()));
#endif
}

void Checksum::add(std::string_view bytes) noexcept {
    value_ = crc32_of(bytes, value_);
}

}  // namespace s2s::core
