#pragma once

#include <s2s/batch.hpp>
#include <s2s/server_options.hpp>

#include <cstdint>
#include <string>

namespace s2s::core {

/// The attributes that say who sent a FlowFile. They replace whatever the sender claims.
class Stamp {
public:
    explicit Stamp(const Caller& caller);

    /// Starts a packet from a header that is in wire form and has been checked.
    void add_header(Batch& batch, std::string_view header) const;

private:
    std::string encoded_;
    std::uint32_t count_ = 0;
};

}  // namespace s2s::core
