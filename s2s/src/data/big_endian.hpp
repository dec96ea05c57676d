#pragma once

#include <boost/endian/conversion.hpp>

#include <string>

namespace s2s::core {

template <class Integer>
Integer load_big(const char* bytes) noexcept {
    return boost::endian::endian_load<Integer, sizeof(Integer), boost::endian::order::big>(
        reinterpret_cast<const unsigned char*>(bytes));
}

/// Returns the position after the number.
template <class Integer>
char* store_big(char* bytes, Integer value) noexcept {
    boost::endian::endian_store<Integer, sizeof(Integer), boost::endian::order::big>(
        reinterpret_cast<unsigned char*>(bytes), value);
    return bytes + sizeof(Integer);
}

template <class Integer>
void append_big(std::string& out, Integer value) {
    out.resize(out.size() + sizeof(Integer));
    store_big(out.data() + out.size() - sizeof(Integer), value);
}

}  // namespace s2s::core
