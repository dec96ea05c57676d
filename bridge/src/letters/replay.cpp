#include "letters/replay.hpp"

#include <s2s/core/pieces.hpp>
#include <s2s/nifi/ports.hpp>

namespace s2s::bridge {
namespace {

/// One letter is in hand at a time, so a record may be as large as its topic allows, whatever `memory` says.
constexpr std::size_t memory = 2'000'000'000;
constexpr std::size_t max_batched = 500;

bool is_fault_of_record(const Error& error) {
    const auto code = error.code();
    return code == ErrorCode::bad_record || code == ErrorCode::too_large || code == ErrorCode::missing_value ||
           code == ErrorCode::unknown_topic;
}

}  // namespace

Replay::Replay(const Config& config, const Route& route, stream::LetterBox& box, const stream::Log& log,
               Listener listener)
    : box_{box},
      listener_{std::move(listener)},
      runtime_{stream::start_thread("s2s-runtime")},
      resources_{*runtime_, core::Budget{memory}.open_account(memory), log},
      cluster_{config.kafka[route.kafka], log} {
    const Context context{{.log = log}};
    if (records::does_anything(route.pipeline)) {
        auto setting = setting_of(config, route, context, &cluster_, resources_.memory, log);
        setting.has_dead_letters = setting.has_ledger = false;
        setting.keeps_rows = true;
        steps_ = records::make_processor(route.pipeline, std::move(setting));
    }
    stream::call_on(*runtime_, [&] {
        if (const auto* reading = std::get_if<TopicToPort>(&route.direction)) {
            filter_ = reading->source.headers;
            sink_ = nifi::sink(core::open_site(context, config.nifi[route.nifi].client), route.port, resources_);
        } else {
            sink_ = cluster_.sink(std::get<PortToTopic>(route.direction).sink, resources_);
        }
        sink_ = with_branches(std::move(sink_), route, cluster_, resources_);
        while (writers_.size() <= route.else_topics.size()) {
            writers_.push_back(sink_->writer({.name = "replay", .branch = writers_.size()}));
        }
    });
}

Replay::~Replay() {
    stream::call_on(*runtime_, [this] {
        writers_.clear();
        sink_.reset();
    });
}

void Replay::send(std::span<const Entry> entries) {
    std::promise<Result<void>> probed;
    runtime_->post([&] { sink_->probe([&](Result<void> result) { probed.set_value(std::move(result)); }); });
    probed.get_future().get().value();
    max_whole_size_ =
        std::max(core::piece_size, stream::call_on(*runtime_, [&] { return sink_->traits(); }).max_whole_size);

    for (const auto& entry : entries) {
        if (batched_.size() == max_batched || batch_.bytes() + entry.size > core::piece_size) flush();
        try {
            take(entry);
        } catch (const Error& error) {
            if (!is_fault_of_record(error)) throw;
            listener_(entry, error);
        }
    }
    flush();
}

/// A record that travels whole and through no steps joins the batch, and any other is sent as it is read.
void Replay::take(const Entry& entry) {
    const auto keeps = [this](std::string_view name) {
        if (name != kafka::chunk_header) return kafka::passes_as_attribute(filter_, name);
        throw Error{ErrorCode::bad_record,
                    "it is only a part of a FlowFile. Take it with show: its attribute s2s.chunk says which."};
    };
    stream::letter::Unpacker unpacker{entry.size, max_whole_size_, keeps};
    bool sent_alone = false;
    box_.read(entry, [&](std::string_view run) {
        for (auto part = unpacker.add(run); !part.empty(); part = unpacker.add({})) {
            sent_alone = steps_ || core::piece_of(part);
            if (sent_alone) {
                process(std::move(part));
                continue;
            }
            if (batch_.empty()) {
                batch_ = std::move(part);
            } else {
                batch_.add_copy(part[0]);
            }
            batched_.push_back(entry);
        }
    });
    unpacker.finish();
    if (!sent_alone) return;
    box_.mark_replayed({&entry, 1});
    listener_(entry, std::nullopt);
}

void Replay::flush() {
    if (batched_.empty()) return;
    const auto entries = std::exchange(batched_, {});
    const auto records = std::exchange(batch_, {});
    const auto copy = [&](std::size_t first, std::size_t end) {
        Batch some;
        for (auto index = first; index < end; ++index) some.add_copy(records[index]);
        return stream::share(std::move(some), resources_.memory);
    };
    // A failure of several says nothing about each, so those go again alone.
    const auto answer = write(copy(0, records.size()));
    std::vector<Entry> sent;
    std::optional<Error> fault;
    for (std::size_t index = 0; index < entries.size(); ++index) {
        const bool failed = std::ranges::binary_search(answer, index, {}, &stream::Failure::index);
        if (failed && fault) continue;
        const auto again = !failed ? stream::Answer{} : entries.size() > 1 ? write(copy(index, index + 1)) : answer;
        if (again.empty()) {
            sent.push_back(entries[index]);
        } else if (again.front().verdict == stream::Verdict::retry) {
            fault = again.front().error;
        } else {
            listener_(entries[index], again.front().error);
        }
    }
    if (!sent.empty()) box_.mark_replayed(sent);
    for (const auto& entry : sent) listener_(entry, std::nullopt);
    if (fault) throw Error{*fault};
}

void Replay::process(Batch part) {
    auto input = stream::stray_delivery(std::move(part), resources_.memory);
    if (!steps_) return write_or_throw(input.records);
    // The steps must get to the end of their input, so a fault waits until they have.
    std::optional<Error> fault;
    stream::process_now(*steps_, std::move(input), [&](stream::Delivery made) {
        if (fault) return;
        const auto answer = made.faults.empty() ? write(made.records, made.lane.branch) : stream::Answer{};
        if (!answer.empty()) fault = answer.front().error;
        if (!made.faults.empty()) fault = made.faults.front();
    });
    if (fault) throw Error{*fault};
}

stream::Answer Replay::write(stream::Records records, std::size_t branch) {
    std::promise<stream::Answer> answered;
    runtime_->post([&] {
        auto& writer = *writers_[branch];
        if (core::piece_of(*records).value_or(core::Piece{}).offset == 0) writer.resume();
        writer.write(std::move(records), [&](stream::Answer answer) { answered.set_value(std::move(answer)); });
    });
    return answered.get_future().get();
}

void Replay::write_or_throw(stream::Records records) {
    const auto answer = write(std::move(records));
    if (!answer.empty()) throw Error{answer.front().error};
}

}  // namespace s2s::bridge
