#include "server/held_transactions.hpp"

#include <openssl/crypto.h>
#include <openssl/hmac.h>

#include <algorithm>

namespace s2s::core {

using namespace std::chrono_literals;

// Java extends a transaction after half its time to live, in whole seconds.
HeldTransactions::HeldTransactions(const ServerOptions& options)
    : time_to_live_{std::max(std::chrono::ceil<std::chrono::seconds>(options.timeout), 2s)},
      max_hold_{std::max<Duration>(options.max_hold, time_to_live_)},
      most_{options.limits.connections} {}

/// The second half of an id signs the first.
std::string HeldTransactions::signed_id(Uuid id, const ServedPort& port, const Caller& caller) const {
    constexpr std::size_t half = Uuid::static_size() / 2;
    const auto text = std::string{id.begin(), id.begin() + half} + port.id() + caller.identity;
    std::array<unsigned char, EVP_MAX_MD_SIZE> signature{};
    if (HMAC(EVP_sha256(), key_.begin(), Uuid::static_size(), reinterpret_cast<const unsigned char*>(text.data()),
             text.size(), signature.data(), nullptr) == nullptr) {
        throw std::bad_alloc{};
    }
    std::copy_n(signature.begin(), half, id.begin() + half);
    return to_text(id);
}

std::string HeldTransactions::issue(const ServedPort& port, const Caller& caller) const {
    return signed_id(random_uuid(), port, caller);
}

bool HeldTransactions::was_issued(std::string_view id, const ServedPort& port, const Caller& caller) const {
    const auto expected = signed_id(parse_uuid(id).value_or(Uuid{}), port, caller);
    return id.size() == expected.size() && CRYPTO_memcmp(id.data(), expected.data(), id.size()) == 0;
}

void HeldTransactions::check_room_for(const std::string& id) const {
    if (entries_.contains(id)) throw_protocol_error("a second transfer in one transaction");
    if (entries_.size() >= most_) {
        throw Error{ErrorCode::destination_full, "As many transactions wait for their end as the server allows."};
    }
}

void HeldTransactions::hold(const std::string& id, Held held) {
    // After two transfers at once, nobody could tell which of them a commit means.
    if (entries_.erase(id) > 0) return;
    entries_.emplace(id, Entry{std::move(held), Clock::now() + time_to_live_, Clock::now() + max_hold_});
    if (expiring_.running()) return;
    expiring_ = expire();
    expiring_.start();
}

void HeldTransactions::extend(const std::string& id) {
    if (const auto found = entries_.find(id); found != entries_.end()) {
        found->second.expires = std::min(Clock::now() + time_to_live_, found->second.expires_at_last);
    }
}

std::optional<HeldTransactions::Held> HeldTransactions::take(const std::string& id) {
    auto entry = entries_.extract(id);
    if (!entry) return std::nullopt;
    return std::move(entry.mapped().held);
}

Task<void> HeldTransactions::expire() {
    while (!entries_.empty()) {
        co_await sleep_for(500ms);
        std::erase_if(entries_, [now = Clock::now()](const auto& entry) { return entry.second.expires < now; });
    }
}

}  // namespace s2s::core
