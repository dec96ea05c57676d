#pragma once

#include "server/held_transactions.hpp"
#include "server/visit.hpp"

// Each answers one caller until it leaves. After a failure it tells the caller, if it can, and throws.

namespace s2s::core {

Task<void> serve_raw(Visit& visit);
Task<void> serve_http(Visit& visit, HeldTransactions& held);

}  // namespace s2s::core
