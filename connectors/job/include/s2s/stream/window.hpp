#pragma once

#include <s2s/error.hpp>
#include <s2s/stream/plan.hpp>

#include <algorithm>
#include <map>

namespace s2s::stream {

/// Windows start at the multiples of `slide` since 1970.
struct WindowShape {
    Duration size;
    Duration slide;
};

inline WindowShape tumbling(Duration size) {
    return {size, size};
}

inline WindowShape sliding(Duration size, Duration slide) {
    return {size, slide};
}

template <class TimeOf>
struct EventTime {
    TimeOf time_of;
    Duration lateness;
};

/// A window ends once a value has come whose time is `lateness` past its end.
template <class TimeOf>
EventTime<TimeOf> event_time(TimeOf time_of, Duration lateness = {}) {
    return {std::move(time_of), lateness};
}

template <class Value, class Key = std::monostate>
struct Window {
    Time start{};
    Time end{};  ///< Just after it.
    Key key{};
    Value value{};
    bool partial = false;  ///< It fired early or again, so other results may have the rest of this window.
};

namespace detail {

template <class T, class Key>
struct Windowing {
    WindowShape shape;
    std::function<Key(const T&)> key_of;
    std::function<Time(const T&)> time_of{};  ///< Empty for processing time.
    Duration lateness{};
    std::shared_ptr<Outlet<T>> late = std::make_shared<Outlet<T>>();
    bool late_is_seen_to = false;
};

template <class T, class Key, class Value, class Add>
class Windower final : public Clockwork {
public:
    Windower(std::shared_ptr<const Windowing<T, Key>> windowing, Value initial, Add add)
        : how_{std::move(windowing)}, initial_{std::move(initial)}, add_{std::move(add)} {}

    void add(Engine& engine, const T& value) {
        const auto time = how_->time_of ? how_->time_of(value) : std::max(engine.now(), passed_);
        if (time < Time{} - farthest || time > Time{} + farthest) {
            throw Error{ErrorCode::bad_record, "its event time is thousands of years away. Check its unit."};
        }
        const auto key = how_->key_of(value);
        const auto last_end = last_start(time) + how_->shape.size;
        latest_end_ = std::max(latest_end_, last_end);
        if (engine.expects_repeats()) doubtful_until_ = latest_end_;
        bool is_late = true;
        for (auto end = last_end; end > time; end -= how_->shape.slide) {
            if (end <= passed_ && end > doubtful_until_) continue;
            is_late = false;
            auto& window = open_at(end, key);
            window.partial = window.partial || end <= passed_;
            add_(window.value, value);
            window.has_data = true;
            engine.owe(window.debt);
        }
        if (is_late) how_->late->send(engine, value);
        if (how_->time_of) passed_ = std::max(passed_, time - how_->lateness);
    }

    void tick(Engine& engine, Hurry hurry) override {
        if (engine.expects_repeats()) doubtful_until_ = latest_end_;
        if (!how_->time_of) pass_to(engine.now());
        while (!open_.empty() && open_.begin()->first.first <= passed_) {
            auto ended = open_.extract(open_.begin());
            if (ended.mapped().has_data || !ended.mapped().partial) fire(engine, ended.key(), ended.mapped());
        }
        const bool is_crowded = open_.size() > most_open;
        if (hurry == Hurry::none && !is_crowded) return;
        for (auto& [place, window] : open_) {
            if (!window.has_data || !(hurry == Hurry::all || is_crowded || engine.is_overdue(window.debt))) continue;
            window.partial = true;
            fire(engine, place, window);
        }
        if (!is_crowded) return;
        partial_until_ = open_.rbegin()->first.first;
        open_.clear();
    }

    [[nodiscard]] std::optional<Time> due() const override {
        return how_->time_of || open_.empty() ? std::nullopt : std::optional{open_.begin()->first.first};
    }

    void clear() override { open_.clear(); }

    const std::shared_ptr<Outlet<Window<Value, Key>>> results = std::make_shared<Outlet<Window<Value, Key>>>();

private:
    using Place = std::pair<Time, Key>;

    struct Open {
        Value value;
        bool partial = false;
        bool has_data = false;
        Debt debt{};
    };

    static constexpr std::size_t most_open = 1'000'000;
    static constexpr Duration farthest = std::chrono::years{10'000};
    /// How many empty windows are made up for, when the clock jumps.
    static constexpr Duration::rep most_skipped = 1000;

    [[nodiscard]] Time last_start(Time time) const {
        const auto slide = how_->shape.slide;
        return time - (time.time_since_epoch() % slide + slide) % slide;
    }

    Open& open_at(Time end, const Key& key) {
        const Place place{end, key};
        const auto found = open_.find(place);
        if (found != open_.end()) return found->second;
        return open_.emplace(place, Open{initial_, end <= partial_until_}).first->second;
    }

    /// With no key, a window of processing time fires even if it is empty.
    void pass_to(Time now) {
        if constexpr (std::is_same_v<Key, std::monostate>) {
            const auto [size, slide] = how_->shape;
            const auto from = passed_ == Time::min() ? now : std::max(passed_, now - most_skipped * slide);
            for (auto end = last_start(now) + size; end > from; end -= slide) open_at(end, {});
        }
        passed_ = std::max(passed_, now);
    }

    void fire(Engine& engine, const Place& place, Open& window) {
        const Window<Value, Key> result{place.first - how_->shape.size, place.first, place.second,
                                        std::exchange(window.value, initial_), window.partial};
        window.has_data = false;
        engine.pay(std::exchange(window.debt, {}), [&] { results->send(engine, result); });
    }

    std::shared_ptr<const Windowing<T, Key>> how_;
    Value initial_;
    Add add_;
    std::map<Place, Open> open_;
    Time passed_ = Time::min();  ///< Windows that end by this take no more.
    Time partial_until_ = Time::min();
    Time latest_end_ = Time::min();
    /// A window that ends by this may never have been written, so it opens again for what would be late.
    Time doubtful_until_ = Time::min();
};

}  // namespace detail
}  // namespace s2s::stream
