#pragma once

#include "async/loop.hpp"

#include <map>

namespace s2s::core {

/// Connections that wait for their next use, by key. Each is closed before its peer would time it out.
template <class Pointer>
class IdlePool {
public:
    explicit IdlePool(Duration max_idle) noexcept : max_idle_{max_idle} {}
    IdlePool(const IdlePool&) = delete;
    IdlePool& operator=(const IdlePool&) = delete;

    /// The one used last that is still `usable()`, or null.
    Pointer take(const std::string& key) {
        const auto found = idle_.find(key);
        while (found != idle_.end() && !found->second.empty()) {
            auto entry = std::move(found->second.back());
            found->second.pop_back();
            if (Clock::now() < entry.expiry && entry.item->usable()) return std::move(entry.item);
        }
        return nullptr;
    }

    void put(const std::string& key, Pointer item) {
        auto& entries = idle_[key];
        if (entries.size() < max_per_key) entries.push_back({std::move(item), Clock::now() + max_idle_});
        if (sweeper_.running()) return;
        sweeper_ = sweep();
        sweeper_.start();
    }

    void drop(const std::string& key) { idle_.erase(key); }
    void clear() { idle_.clear(); }

private:
    static constexpr std::size_t max_per_key = 32;

    struct Entry {
        Pointer item;
        Time expiry;
    };

    Task<void> sweep() {
        while (!idle_.empty()) {
            co_await sleep_for(max_idle_ / 2 + Duration{1});
            const auto now = Clock::now();
            for (auto& keyed : idle_) std::erase_if(keyed.second, [&](const Entry& old) { return old.expiry <= now; });
            std::erase_if(idle_, [](const auto& keyed) { return keyed.second.empty(); });
        }
    }

    Duration max_idle_;
    std::map<std::string, std::vector<Entry>> idle_;
    Task<void> sweeper_;
};

}  // namespace s2s::core
