#include "wire/checksum.hpp"

#ifdef S2S_HAVE_ISAL
#include <isa-l/crc.h>
#else
#include <zlib.h>
#endif

namespace s2s::core {

void Checksum::add(std::string_view bytes) noexcept {
    if (bytes.empty()) return;  // zlib takes a null pointer as a request to start again.
    const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
#ifdef S2S_HAVE_ISAL
    value_ = crc32_gzip_refl(value_, data, bytes.size());
#else
    value_ = static_cast<std::uint32_t>(crc32_z(value_, data, bytes.size()));
#endif
}

}  // namespace s2s::core
