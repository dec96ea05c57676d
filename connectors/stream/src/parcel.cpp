#include <s2s/stream/parcel.hpp>

#include <algorithm>
#include <list>

namespace s2s::stream {
namespace {

/// In place of an index: every record of the input.
constexpr std::size_t all = SIZE_MAX;

/// Is requested as soon as any of several is.
struct JointRecall {
    struct Pass {
        void operator()() noexcept { joint.request_stop(); }
        std::stop_source joint;
    };

    std::stop_source source;
    std::list<std::stop_callback<Pass>> watches;
};

}  // namespace

void Parcel::owe(std::size_t output, const Ack& input, std::size_t index) {
    if (debts_.empty() || !debts_.back().ack.is_shared_with(input)) debts_.push_back({input.share()});
    auto& links = debts_.back().links;
    if (!links.empty() && links.back().index == index && links.back().last_output + 1 >= output) {
        links.back().last_output = output;
    } else {
        links.push_back({output, output, index});
    }
}

void Parcel::owe_whole(const Ack& input) {
    debts_.push_back({input.share(), {{0, SIZE_MAX, all}}});
}

bool Parcel::is_recalled() const {
    return std::ranges::any_of(debts_, [](const Debt& debt) { return debt.ack.recall().stop_requested(); });
}

void Parcel::Debt::pay(Settlement& settlement) {
    Indices undelivered;
    std::optional<Rejection> rejection;
    for (const auto& [first, last, index] : links) {
        const auto failed = std::ranges::lower_bound(settlement.undelivered, first);
        if (failed == settlement.undelivered.end() || *failed > last) continue;
        if (index == all) undelivered = first_indices(ack.size());
        if (index != all) undelivered.push_back(index);
        const auto& cause = settlement.rejection;
        if (!rejection && cause && cause->index >= first && cause->index <= last) {
            rejection = Rejection{index == all ? 0 : index, cause->error};
        }
    }
    std::ranges::sort(undelivered);
    undelivered.erase(std::ranges::unique(undelivered).begin(), undelivered.end());
    // Only a ledger watches, and what goes there is made from one input.
    ack.give_back(undelivered, std::move(rejection), std::move(settlement.watchers));
}

Delivery Parcel::seal(Lane lane, const core::Account& memory, Function<void(const Settlement&)> observer) {
    auto debts = std::exchange(debts_, {});
    auto recall = debts.empty() ? std::stop_token{} : debts.front().ack.recall();
    std::unique_ptr<JointRecall> joint;
    if (std::ranges::any_of(debts, [&](const Debt& debt) { return debt.ack.recall() != recall; })) {
        joint = std::make_unique<JointRecall>();
        for (const auto& debt : debts) joint->watches.emplace_back(debt.ack.recall(), JointRecall::Pass{joint->source});
        recall = joint->source.get_token();
    }
    auto settled = [debts = std::move(debts), joint = std::move(joint),
                    observer = std::move(observer)](Settlement settlement) mutable {
        if (observer) observer(settlement);
        for (auto& debt : debts) debt.pay(settlement);
    };
    const auto count = batch.size();
    return {share(std::exchange(batch, {}), memory), Ack{count, std::move(recall), std::move(settled)},
            std::move(lane)};
}

}  // namespace s2s::stream
