#pragma once

#include <s2s/stream/connector.hpp>

namespace s2s::stream {

/// What a processor is making, and which records of its inputs each part of that stands for. An input record counts as
/// delivered only when all that was made from it is. To destroy a parcel gives its inputs back.
class Parcel {
public:
    Batch batch;

    /// The record at `output` in the batch is made from that record of the input. Outputs come in rising order.
    void owe(std::size_t output, const Ack& input, std::size_t index);

    /// All of the batch is made from all of that input.
    void owe_whole(const Ack& input);

    [[nodiscard]] bool is_recalled() const;

    /// Leaves this empty. `observer` hears of the settlement before the inputs do, on any thread.
    Delivery seal(Lane lane, const core::Account& memory, Function<void(const Settlement&)> observer = {});

private:
    struct Link {
        std::size_t first_output;
        std::size_t last_output;
        std::size_t index;
    };

    struct Debt {
        Ack ack;
        std::vector<Link> links{};

        void pay(Settlement& settlement);
    };

    std::vector<Debt> debts_;
};

}  // namespace s2s::stream
