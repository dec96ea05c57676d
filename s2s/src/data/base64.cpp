#include <s2s/core/base64.hpp>

#include <openssl/evp.h>

namespace s2s::core {
namespace {

int convert(decltype(EVP_EncodeBlock)* codec, std::string_view from, std::string& to) {
    return codec(reinterpret_cast<unsigned char*>(to.data()), reinterpret_cast<const unsigned char*>(from.data()),
                 static_cast<int>(from.size()));
}

}  // namespace

std::string to_base64(std::string_view bytes) {
    std::string text((bytes.size() + 2) / 3 * 4 + 1, '\0');
    text.resize(convert(EVP_EncodeBlock, bytes, text));
    return text;
}

std::optional<std::string> from_base64(std::string_view text) {
    // OpenSSL reads "=" as a zero wherever it stands.
    const std::size_t padding = text.ends_with("==") ? 2 : text.ends_with('=') ? 1 : 0;
    if (text.size() % 4 != 0 || text.find('=') < text.size() - padding) return std::nullopt;
    std::string bytes(text.size() / 4 * 3, '\0');
    if (convert(EVP_DecodeBlock, text, bytes) != static_cast<int>(bytes.size())) return std::nullopt;
    bytes.resize(bytes.size() - padding);
    return bytes;
}

}  // namespace s2s::core
