#pragma once

#include <s2s/stream/journal.hpp>
#include <s2s/stream/route.hpp>

namespace s2s::stream {

/// An id is *open* while its record may come again, and *closed* once the source's server has proved that it will not.
/// Each write counts as a few ids more than it has.
struct LedgerRules {
    /// These catch some of what a NiFi forgets in a loss of power.
    std::size_t closed_ids = 400'000;
    /// An ack that arrived but was never proved leaves ids open for good, so they have limits too.
    std::size_t open_ids = 1'000'000;
    Duration open_time = std::chrono::days{7};
    /// If not, the source has no proofs to give. Ids are then closed at once, and `closed_ids` is all that is caught.
    bool proofs = true;
    bool after_steps = false;  ///< If so, records go by their `rows_attribute`.
};

/// For a source that cannot tell when a record will come no more.
inline constexpr LedgerRules deduplication{.closed_ids = 1'000'000, .proofs = false};

struct LedgerRouteParts {
    /// Called after each takeover, as no batch may survive one. An `Error` from it leads to another.
    std::function<std::unique_ptr<Source>()> open_source;
    std::unique_ptr<JournalStore> store;
    LedgerRules rules{};
    Diversion diversion{};  ///< Its sink counts only if the store takes no dead letters.
};

/// A route that writes each record together with its id, and leaves out those whose ids it has. It runs while this
/// bridge is chosen, and otherwise stands by. Records with no `uuid` are always written.
std::unique_ptr<Route> start_ledger_route(LedgerRouteParts parts, Resources resources, TroubleListener listener);

}  // namespace s2s::stream
