#pragma once

#include <s2s/core/diagnosis.hpp>

#include <openssl/types.h>

namespace s2s::core {

Certificate describe(const X509& certificate);

/// The whole subject of the other side, as NiFi writes it.
std::string presented_identity(const SSL& session);

/// What the other side presented, leaf first. It is there after a failed handshake too.
std::vector<Certificate> presented_chain(const SSL& session);

}  // namespace s2s::core
