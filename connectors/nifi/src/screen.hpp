#pragma once

#include <s2s/stream/connector.hpp>

namespace s2s::nifi {

/// The answer for the first record that NiFi would refuse and all after it, or an empty one.
stream::Answer screen(const Batch& batch);

}  // namespace s2s::nifi
