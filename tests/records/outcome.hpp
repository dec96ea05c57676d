#pragma once

#include <s2s/core/pieces.hpp>
#include <s2s/records/processor.hpp>

namespace s2s::test {

/// What a pipeline makes of one FlowFile.
struct Outcome {
    std::vector<std::string> records{};
    std::vector<std::string> faults{};
    std::string rejected{};
    bool acknowledged = false;
};

/// It comes whole, or in pieces of `piece_size`.
inline Outcome outcome_of(const records::Pipeline& pipeline, std::string_view content,
                          std::size_t piece_size = SIZE_MAX, const std::vector<AttributeView>& attributes = {}) {
    const auto memory = core::Budget{SIZE_MAX}.open_account(SIZE_MAX);
    const auto processor = records::make_processor(
        pipeline, {.memory = memory, .log = [](LogLevel, std::string_view) {}, .has_dead_letters = true});
    Outcome outcome;
    std::size_t unsettled = 0;
    const auto use = [&](stream::Delivery made) {
        for (const auto record : *made.records) {
            (made.faults.empty() ? outcome.records.emplace_back() : outcome.rejected) += record.content;
        }
        for (const auto& fault : made.faults) outcome.faults.emplace_back(fault.what());
        made.ack.settle();
    };
    const auto take = [&](Batch batch) {
        ++unsettled;
        stream::Ack ack{1, {}, [&](const stream::Settlement& end) { unsettled -= end.undelivered.empty() ? 1 : 0; }};
        process_now(*processor, {stream::share(std::move(batch), memory), std::move(ack), {.name = "test"}}, use);
    };
    if (piece_size >= content.size()) {
        Batch whole;
        whole.add(attributes, content);
        take(std::move(whole));
    } else {
        for (std::size_t offset = 0; offset < content.size(); offset += piece_size) {
            take(core::make_piece(attributes, content.size(), offset, content.substr(offset, piece_size)));
        }
    }
    outcome.acknowledged = unsettled == 0;
    return outcome;
}

}  // namespace s2s::test
