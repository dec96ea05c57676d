#include <s2s/kafka/cluster.hpp>

#include <s2s/core/text.hpp>

#include "make_on.hpp"
#include "producer.hpp"
#include "reader.hpp"
#include "runs.hpp"

// A letter is a record, or a set of chunks. A topic cannot change, so a later record says that a letter was replayed:
// it has the letter's notice, the header below, and no content.

namespace s2s::kafka {
namespace {

namespace letter = stream::letter;
using Entry = stream::LetterBox::Entry;

constexpr std::string_view replayed_header = "s2s.error.replayed";
constexpr std::size_t prefetch = 32U << 20U;
constexpr int wait_ms = 30'000;
/// To read past this many records is quicker than to start anew.
constexpr std::int64_t near = 200;

/// Where a letter lies. A single record counts as a run with no bytes.
struct Place {
    std::int32_t partition = 0;
    Run run{};
};

/// What one pass over the topic finds.
class Survey {
public:
    Survey(const stream::LetterBox::Filter& wanted, const stream::Log& log) : wanted_{wanted}, log_{log} {}

    void begin_partition() { runs_ = {}; }

    void add(const Record& record) {
        Attributes attributes;
        for (const auto& [name, value] : record.headers) {
            if (name.starts_with("s2s.error.")) attributes.set(name, escape_value(value, scratch_));
        }
        scratch_.clear();
        const auto notice = notice_in(attributes, record);
        if (!notice || !wanted_(*notice)) return;
        if (attributes.get(replayed_header)) {
            auto& time = replayed_[notice->key()];
            time = std::max(time, notice->time);
        } else if (const auto chunk = chunk_of(record)) {
            runs_.add(*chunk, record.offset);
            while (runs_.has_ended()) {
                const auto run = runs_.take_ended().run;
                if (run.is_whole()) keep({*notice, run.total}, {*record.partition, run});
            }
        } else {
            keep({*notice, record.value.value_or("").size()},
                 {*record.partition, {.first = record.offset, .last = record.offset}});
        }
    }

    [[nodiscard]] std::size_t size() const noexcept { return std::max(places.size(), replayed_.size()); }

    std::vector<Entry> take_entries() {
        for (auto& entry : entries_) {
            const auto mark = replayed_.find(entry.notice.key());
            entry.replayed = mark != replayed_.end() && mark->second >= entry.notice.time;
        }
        return std::move(entries_);
    }

    std::map<std::string, Place> places;  ///< By key.

private:
    std::optional<letter::Notice> notice_in(const Attributes& attributes, const Record& record) {
        try {
            return letter::notice_in(attributes);
        } catch (const Error& error) {
            log_(LogLevel::warning, "passes over " + std::string{record.topic} + ":" +
                                        std::to_string(*record.partition) + ":" + std::to_string(record.offset) + ": " +
                                        error.what());
            return std::nullopt;
        }
    }

    void keep(Entry entry, const Place& place) {
        // The last copy is the one whose checksum NiFi accepted.
        places.insert_or_assign(entry.notice.key(), place);
        const auto [index, added] = indices_.try_emplace(entry.notice.key(), entries_.size());
        if (added) {
            entries_.push_back(std::move(entry));
        } else if (auto& known = entries_[index->second].notice; entry.notice.time > known.time) {
            known = std::move(entry.notice);
        }
    }

    const stream::LetterBox::Filter& wanted_;
    const stream::Log& log_;
    Runs runs_;
    Scratch scratch_;
    std::vector<Entry> entries_;
    std::map<std::string, std::size_t> indices_;
    std::map<std::string, std::string> replayed_;  ///< By key, the time of the latest copy that was replayed.
};

class TopicBox final : public stream::LetterBox {
public:
    TopicBox(ClusterOptions cluster, std::string topic, stream::Executor& thread, stream::Log log)
        : cluster_{std::move(cluster)},
          topic_{std::move(topic)},
          thread_{thread},
          log_{std::move(log)},
          reader_{make_on<Reader>(thread, cluster_, prefetch, thread, log_)} {}

    std::vector<Entry> list(const Filter& wanted) override {
        return stream::call_on(thread_, [&] {
            Survey survey{wanted, log_};
            for (int partition = 0, count = reader_->partition_count(topic_); partition < count; ++partition) {
                reader_->start(topic_, partition, RD_KAFKA_OFFSET_BEGINNING);
                survey.begin_partition();
                while (const auto* record = next()) {
                    survey.add(*record);
                    check_count(survey.size());
                }
            }
            reader_->stop();
            position_.reset();
            places_ = std::move(survey.places);
            return survey.take_entries();
        });
    }

    void read(const Entry& entry, const std::function<void(std::string_view)>& use) override {
        stream::call_on(thread_, [&] {
            const auto& [partition, run] = places_.at(entry.notice.key());
            const auto* record = go_to(partition, run.first);
            if (run.total == 0) return use(record->value.value_or(""));
            for (Rereading rereading{run, {}};; record = next()) {
                if (record == nullptr || rereading.has_failed()) throw gone();
                if (const auto piece = rereading.take(*record); !piece.empty()) use(piece[0].content);
                if (rereading.is_done()) return;
            }
        });
    }

    void mark_replayed(std::span<const Entry> entries) override {
        Batch marks;
        for (const auto& entry : entries) {
            const auto& notice = entry.notice;
            marks.add(std::to_array<AttributeView>({{letter::version, letter::current_version},
                                                    {letter::route, notice.route},
                                                    {letter::id, notice.id},
                                                    {letter::time, notice.time},
                                                    {letter::digest, notice.digest},
                                                    {replayed_header, "true"}}),
                      "");
        }
        if (!producer_) producer_ = make_on<Producer>(thread_, Producer::Settings{cluster_}, thread_, log_);
        const auto memory = core::Budget{prefetch}.open_account(prefetch);
        std::promise<stream::Answer> answered;
        stream::call_on(thread_, [&] {
            producer_->hand_over(std::make_shared<Producer::Lane>(SinkOptions{.topic = stream::Template{topic_}}),
                                 stream::share(std::move(marks), memory), memory,
                                 [&](stream::Answer answer) { answered.set_value(std::move(answer)); });
        });
        const auto answer = answered.get_future().get();
        if (!answer.empty()) throw Error{answer.front().error};
    }

private:
    /// Null at the end of the partition.
    const Record* next() {
        const auto* record = reader_->next(wait_ms);
        if (record == nullptr && !reader_->at_end()) {
            throw Error{ErrorCode::timeout,
                        "Kafka does not send topic " + core::in_quotes(topic_) + ". Check its partitions' leaders."};
        }
        position_.reset();
        if (record != nullptr) position_.emplace(*record->partition, record->offset);
        return record;
    }

    const Record* go_to(std::int32_t partition, std::int64_t offset) {
        const bool on_the_way = position_ && position_->first == partition && position_->second < offset &&
                                offset - position_->second < near;
        if (!on_the_way) reader_->start(topic_, partition, offset);
        const auto* record = next();
        while (record != nullptr && record->offset < offset) record = next();
        if (record == nullptr || record->offset != offset) throw gone();
        return record;
    }

    [[nodiscard]] Error gone() const {
        return {ErrorCode::bad_record, "the retention of " + core::in_quotes(topic_) + " has just removed it."};
    }

    ClusterOptions cluster_;
    std::string topic_;
    stream::Executor& thread_;
    stream::Log log_;
    std::shared_ptr<Reader> reader_;
    std::shared_ptr<Producer> producer_;
    std::map<std::string, Place> places_;
    std::optional<std::pair<std::int32_t, std::int64_t>> position_;  ///< Of the record that was read last.
};

}  // namespace

std::unique_ptr<stream::LetterBox> Cluster::letter_box(std::string topic) {
    auto& thread = *threads_.emplace_back(stream::start_thread("s2s-letters"));
    return std::make_unique<TopicBox>(options_, std::move(topic), thread, log_);
}

}  // namespace s2s::kafka
