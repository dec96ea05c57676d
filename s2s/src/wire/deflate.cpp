#include "wire/deflate.hpp"

#ifdef S2S_HAVE_ISAL
#include <isa-l/igzip_lib.h>
#else
#include <zlib.h>
#endif

#include <cstdint>
#include <memory>
#include <new>
#include <span>

namespace s2s::core {
namespace {

/// Bytes that do not compress are stored, with a few bytes around them.
constexpr std::size_t room_for(std::size_t plain_size) noexcept {
    return plain_size + plain_size / 256 + 64;
}

template <class Stream>
void aim(Stream& stream, std::string_view from, std::span<char> to) noexcept {
    stream.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(from.data()));
    stream.avail_in = static_cast<std::uint32_t>(from.size());
    stream.next_out = reinterpret_cast<std::uint8_t*>(to.data());
    stream.avail_out = static_cast<std::uint32_t>(to.size());
}

template <class State>
State& of_this_thread() {
    thread_local const auto state = std::make_unique<State>();
    return *state;
}

#ifdef S2S_HAVE_ISAL

std::size_t deflate_into(std::string_view plain, std::span<char> room) {
    auto& stream = of_this_thread<isal_zstream>();
    isal_deflate_stateless_init(&stream);
    stream.level = 1;
    stream.gzip_flag = IGZIP_ZLIB;
    stream.end_of_stream = 1;
    aim(stream, plain, room);
    if (isal_deflate_stateless(&stream) != COMP_OK) throw std::bad_alloc{};
    return stream.total_out;
}

#else

struct Deflater : z_stream {
    Deflater() : z_stream{} {
        if (deflateInit(this, Z_BEST_SPEED) != Z_OK) throw std::bad_alloc{};
    }
    ~Deflater() { deflateEnd(this); }
};

std::size_t deflate_into(std::string_view plain, std::span<char> room) {
    auto& stream = of_this_thread<Deflater>();
    deflateReset(&stream);
    aim(stream, plain, room);
    if (deflate(&stream, Z_FINISH) != Z_STREAM_END) throw std::bad_alloc{};
    return stream.total_out;
}

#endif

}  // namespace

void append_deflated(std::string_view plain, std::string& out) {
    const auto start = out.size();
    out.resize(start + room_for(plain.size()));
    out.resize(start + deflate_into(plain, std::span{out}.subspan(start)));
}

}  // namespace s2s::core
