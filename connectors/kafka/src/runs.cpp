#include "runs.hpp"

namespace s2s::kafka {
namespace {

constexpr std::size_t max_remembered = 256;

}  // namespace

bool Runs::add(const Chunk& chunk, std::int64_t offset, bool may_open) {
    bool taken = false;
    for (auto& open : open_) {
        if (!open.run.take(chunk, offset)) continue;
        open.idle = {};
        taken = true;
    }
    // When two writers overlap, the slower one's tail follows the whole set.
    const bool opens = !taken && may_open && (chunk.offset == 0 || !was_whole(chunk.set));
    if (opens) open_.emplace_back(Open{Run::starting_with(chunk, offset)}).run.take(chunk, offset);

    const auto whole = std::ranges::find_if(open_, [](const Open& open) { return open.run.is_whole(); });
    if (whole != open_.end()) complete(whole->run);
    if (open_.size() > max_open) {
        const auto idlest = std::ranges::max_element(open_, {}, &Open::idle);
        give_up(idlest->run);
        open_.erase(idlest);
    }
    return opens;
}

void Runs::complete(Run run) {
    auto& ended = ended_.emplace_back(Ended{run, {}});
    std::erase_if(open_, [&](const Open& open) {
        const bool same = open.run.set == run.set && open.run.total == run.total;
        if (same) ended.firsts.push_back(open.run.first);
        return same;
    });
    lately_whole_.push_back(run.set);
    if (lately_whole_.size() > max_remembered) lately_whole_.pop_front();
}

void Runs::wait(stream::Duration passed, stream::Duration limit) {
    for (auto& open : open_) {
        open.idle += passed;
        if (open.idle >= limit) give_up(open.run);
    }
    std::erase_if(open_, [&](const Open& open) { return open.idle >= limit; });
}

void Runs::give_up(const Run& run) {
    ended_.push_back({run, {run.first}, was_whole(run.set)});
}

Runs::Ended Runs::take_ended() {
    auto ended = std::move(ended_.front());
    ended_.pop_front();
    return ended;
}

bool Runs::was_whole(const stream::UnitId& set) const {
    return std::ranges::find(lately_whole_, set) != lately_whole_.end();
}

}  // namespace s2s::kafka
