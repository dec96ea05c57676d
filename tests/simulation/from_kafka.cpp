// Two bridges with one route from a partition to a port. The partition has sets of chunks that overlap and repeat.

#include <s2s/nifi/ports.hpp>

#include "connectors/fake_nifi.hpp"
#include "fake_topics.hpp"
#include "kafka/src/partition.hpp"

#include <set>

namespace s2s::test {
namespace {

using stream::Destination;

constexpr Duration chunk_wait = 40s;

struct Stored {
    std::string value;
    std::string label{};  ///< Of a chunk.
};

/// One partition, and its group's offset.
struct Log {
    std::vector<Stored> records{};
    std::int64_t committed = 0;
    std::string metadata{};
    std::function<void(const kafka::Bookmark&)> on_commit{};

    [[nodiscard]] kafka::Record at(std::int64_t offset) const {
        const auto& [value, label] = records.at(offset);
        kafka::Record record{.topic = "t", .partition = 0, .offset = offset, .value = value};
        if (!label.empty()) record.headers.push_back({kafka::chunk_header, label});
        return record;
    }
};

/// Drives the real `Partition` as the consumer does, with the group and the log in place of librdkafka.
class PartitionSource final : public stream::Source {
public:
    PartitionSource(World& world, Log& log, Group& group, Process& process, core::Account memory)
        : world_{world}, log_{log}, group_{group}, process_{process}, memory_{std::move(memory)} {}

    void start(Reader& reader) override {
        reader_ = &reader;
        reader.report(std::nullopt);
        membership_ = group_.join(process_, [this](bool chosen) { on_rebalance(chosen); });
    }

    void stop(stream::Task) override {
        membership_.reset();
        if (partition_) partition_->recall();
    }

    [[nodiscard]] std::string name_of(const FlowFileView& record) const override { return kafka::origin_of(record); }
    [[nodiscard]] bool tells_apart(const FlowFileView&) const override { return true; }

private:
    struct Job {
        kafka::Runs::Ended ended;
        kafka::Rereading rereading;
        std::int64_t offset;
    };

    void on_rebalance(bool chosen) {
        if (partition_) partition_->recall();
        partition_.reset();
        job_.reset();
        step_.cancel();
        commit_.cancel();
        if (!chosen) return;
        partition_ = std::make_shared<kafka::Partition>("t", 0, memory_);
        offset_ = log_.committed;
        step();
    }

    void step() {
        const bool idle = offset_ == std::ssize(log_.records) && !job_ && !partition_->has_ended_run();
        step_.start(idle ? 1s : world_.delay(), [this] { step(); });
        if (partition_->recall_token().stop_requested()) {
            job_.reset();
            if (const auto offset = partition_->rewind_due(); offset && membership_) {
                offset_ = *offset;
                partition_->rewound();
            }
        } else if (idle) {
            partition_->wait_for_chunks(1s, chunk_wait);
        } else if (job_) {
            reread();
        } else if (!partition_->has_ended_run()) {
            read();
        } else if (auto ended = partition_->take_ended_run()) {
            job_.emplace(Job{*ended, {ended->run, {}}, ended->run.first});
        }
        commit();
    }

    void read() {
        for (auto count = 1 + world_.below(5); count > 0 && offset_ < std::ssize(log_.records); --count) {
            const auto record = log_.at(offset_++);
            if (partition_->needs_bookmark(record) && world_.fault()) return partition_->read_again(record.offset);
            if (partition_->needs_bookmark(record)) {
                const auto bookmark = kafka::Bookmark::from(log_.committed, log_.metadata);
                partition_->resume_at(bookmark.value_or(kafka::Bookmark{record.offset}));
            }
            partition_->add(record, maker_);
            if (partition_->has_ended_run()) break;
        }
        if (!partition_->filling().empty()) reader_->deliver(partition_->cut(settled()));
    }

    void reread() {
        if (world_.fault()) return partition_->abandon(job_->ended);
        auto piece = job_->rereading.take(log_.at(job_->offset++));
        if (!piece.empty()) reader_->deliver(partition_->cut_piece(job_->ended, std::move(piece), settled()));
        if (job_->rereading.is_done()) job_.reset();
    }

    kafka::Partition::Settled settled() {
        return mailbox_.once([weak = std::weak_ptr{partition_}](std::uint64_t serial, stream::Settlement settlement) {
            if (const auto owner = weak.lock()) owner->settle(serial, std::move(settlement));
        });
    }

    void commit() {
        if (commit_.pending() || !partition_->commit_due()) return;
        commit_.start(world_.delay(), [this, bookmark = partition_->begin_commit()] {
            if (world_.fault()) return;
            process_.trace("commits " + std::to_string(bookmark.offset()) + " " + bookmark.metadata());
            log_.committed = bookmark.offset();
            log_.metadata = bookmark.metadata();
            log_.on_commit(bookmark);
            if (!world_.fault()) partition_->end_commit();
        });
    }

    World& world_;
    Log& log_;
    Group& group_;
    Process& process_;
    core::Account memory_;
    Reader* reader_ = nullptr;
    kafka::FlowFileMaker maker_{{}};
    std::shared_ptr<kafka::Partition> partition_;
    std::int64_t offset_ = 0;
    std::optional<Job> job_;
    std::shared_ptr<void> membership_;
    stream::Timer step_{process_};
    stream::Timer commit_{process_};
    stream::Mailbox mailbox_{process_};
};

/// A FlowFile that the log holds.
struct Expected {
    std::string content;
    std::int64_t first = 0;
    std::int64_t last = 0;
    bool cut_short = false;  ///< Its other chunks never come.
};

bool chokes_nifi(std::string_view content) {
    return content.starts_with("bad");
}

/// Several writers take turns. Each may start its FlowFile again, and then cuts it elsewhere.
std::vector<Expected> fill(World& world, Log& log) {
    struct Writing {
        Expected flow_file;
        kafka::Chunk chunk;
    };
    std::vector<Expected> expected;
    std::vector<Writing> writers;
    for (std::uint8_t number = 0; number < 30 || !writers.empty();) {
        const auto offset = std::ssize(log.records);
        if (number < 30 && (writers.size() < 2 || world.one_in(3))) {
            const auto content = (world.one_in(10) ? "bad " : "good ") + std::to_string(number++);
            if (world.one_in(3)) {
                writers.push_back({{content + " in chunks", -1}, {{number}, 0, content.size() + 10}});
            } else {
                log.records.push_back({content});
                expected.push_back({content, offset, offset});
            }
            continue;
        }
        const auto writer = writers.begin() + static_cast<std::ptrdiff_t>(world.below(writers.size()));
        auto& [flow_file, chunk] = *writer;
        if (flow_file.first < 0) flow_file.first = offset;
        if (world.one_in(12)) chunk.offset = 0;
        log.records.push_back({flow_file.content.substr(chunk.offset, 5 + world.below(6)), kafka::label_of(chunk)});
        chunk.offset += log.records.back().value.size();
        flow_file.last = offset;
        flow_file.cut_short = offset == flow_file.first && world.one_in(6);
        if (chunk.offset < chunk.total && !flow_file.cut_short) continue;
        flow_file.content.resize(chunk.offset);
        expected.push_back(flow_file);
        writers.erase(writer);
    }
    return expected;
}

}  // namespace

void simulate_from_kafka(World& world) {
    Log log;
    const auto expected = fill(world, log);
    for (std::size_t offset = 0; offset < log.records.size(); ++offset) {
        world.trace("offset " + std::to_string(offset), log.records[offset].value + " " + log.records[offset].label);
    }
    FakeTopics topics{world};
    Group group{world};
    const auto nifi = std::make_shared<FakeNiFi>(world.clock);
    nifi->latency = [&] { return world.delay(); };
    nifi->chokes_on = [](const FlowFile& flow_file) { return chokes_nifi(flow_file.content); };
    std::size_t traced = 0;
    nifi->fault = [&](FakeNiFi::Step step) -> std::optional<Error> {
        while (traced < nifi->received.size()) world.trace("NiFi has", nifi->received[traced++].content);
        if (!world.fault()) return std::nullopt;
        if (step == FakeNiFi::Step::after_storing) return Error{ErrorCode::connection_lost, "cut", Outcome::unknown};
        return Error{world.one_in(2) ? ErrorCode::destination_full : ErrorCode::connection_lost, "not stored"};
    };

    const auto has_arrived = [&](const Expected& one) {
        if (!one.cut_short && !chokes_nifi(one.content)) {
            return std::ranges::count(nifi->received, one.content, &FlowFile::content) > 0;
        }
        return topics.has(Destination::dead_letters, "t:0:" + std::to_string(one.last), one.content);
    };
    log.on_commit = [&](const kafka::Bookmark& bookmark) {
        for (const auto& one : expected) {
            const bool passed = one.first < bookmark.next && !std::ranges::binary_search(bookmark.open, one.first);
            world.require(!passed || has_arrived(one), "acknowledges only what is durable", one.content);
        }
    };

    Bridges bridges{world, [&](Process& process) {
                        const auto resources = process.resources(1U << 20U);
                        process.route = stream::start_route(
                            std::make_unique<PartitionSource>(world, log, group, process, resources.memory),
                            nifi::sink(nifi, "in", resources), resources, process.listener(),
                            {"route", topics.sink(process, Destination::dead_letters)});
                    }};
    bridges.run_with_faults(40s);
    bridges.await([&] { return log.committed == std::ssize(log.records); });

    std::set<std::string> seen;
    std::int64_t latest = -1;
    for (const auto& flow_file : nifi->received) {
        const auto one = std::ranges::find(expected, flow_file.content, &Expected::content);
        world.require(one != expected.end() && !one->cut_short, "joins chunks as they were", flow_file.content);
        if (one == expected.end() || !seen.insert(flow_file.content).second) continue;
        world.require(std::exchange(latest, one->last) < one->last, "keeps first copies in order", flow_file.content);
    }
    for (const auto& [unit, count] : topics.copies) {
        const auto is_its_cause = [&](const Expected& one) {
            return (one.cut_short || chokes_nifi(one.content)) && unit.name == "t:0:" + std::to_string(one.last);
        };
        world.require(std::ranges::any_of(expected, is_its_cause), "buries only bad records", unit.name);
    }
}

}  // namespace s2s::test
