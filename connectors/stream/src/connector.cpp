#include <s2s/stream/connector.hpp>

#include <s2s/core/pieces.hpp>

namespace s2s::stream {

Records share(Batch batch, const core::Account& memory) {
    struct Counted {
        core::Reservation reservation;
        Batch batch;
    };
    const auto counted = std::make_shared<Counted>();
    counted->reservation = memory.reserve(core::memory_of(batch));
    counted->batch = std::move(batch);
    return {counted, &counted->batch};
}

Records select(const Records& records, std::span<const std::size_t> indices, const core::Account& memory) {
    if (indices.size() == records->size()) return records;
    Batch some;
    for (const auto index : indices) some.add_copy((*records)[index]);
    return share(std::move(some), memory);
}

Delivery observed(Delivery delivery, Function<void(const Settlement&)> observer) {
    const auto recall = delivery.ack.recall();
    auto settled = [ack = std::move(delivery.ack), observer = std::move(observer)](Settlement settlement) mutable {
        observer(settlement);
        ack.give_back(settlement.undelivered, std::move(settlement.rejection), std::move(settlement.watchers));
    };
    const auto count = delivery.records->size();
    return {std::move(delivery.records), Ack{count, recall, std::move(settled)},
            std::move(delivery.lane),    std::move(delivery.faults),
            std::move(delivery.as_read), delivery.merged};
}

void fail(Answer& answer, std::size_t first, std::size_t end, Verdict verdict, const Error& error) {
    for (auto index = first; index < end; ++index) answer.push_back({index, verdict, error});
}

void leave_unsent(Answer& answer, std::size_t first, std::size_t end) {
    fail(answer, first, end, Verdict::retry, Error{ErrorCode::cancelled, "An earlier record failed."});
}

bool sifts_out(const Failure& failure, const Batch& records, bool sifted) {
    return sifted && failure.verdict == Verdict::rejected && !core::piece_of(records);
}

}  // namespace s2s::stream
