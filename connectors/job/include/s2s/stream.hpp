#pragma once

#include <s2s/context.hpp>
#include <s2s/stream/window.hpp>

#include <type_traits>

// Jobs between NiFi, Kafka and ports of their own. docs/stream.md is the manual. The CMake target is `s2s::stream`.
//
// The functions that follow from one source run one at a time and in order, on a thread of the job's.

namespace s2s::stream {

template <class T, class Key>
class Keyed;
template <class T, class Key>
class Windowed;

/// Values on their way. Use one twice to give each branch all its values.
template <class T>
class Stream {
public:
    Stream(std::shared_ptr<detail::Plan> plan, std::shared_ptr<detail::Outlet<T>> outlet)
        : plan_{std::move(plan)}, outlet_{std::move(outlet)} {}

    template <class Function>
    [[nodiscard]] auto map(Function function) const {
        using Made = std::decay_t<std::invoke_result_t<Function&, const T&>>;
        return then<Made>([function = std::move(function)](const T& value, const auto& send) mutable {
            send(std::invoke(function, value));
        });
    }

    template <class Predicate>
    [[nodiscard]] Stream filter(Predicate keeps) const {
        return then<T>([keeps = std::move(keeps)](const T& value, const auto& send) mutable {
            if (std::invoke(keeps, value)) send(value);
        });
    }

    /// The function gives a range, such as a vector.
    template <class Function>
    [[nodiscard]] auto flat_map(Function function) const {
        using Made = std::ranges::range_value_t<std::invoke_result_t<Function&, const T&>>;
        return then<Made>([function = std::move(function)](const T& value, const auto& send) mutable {
            for (const auto& made : std::invoke(function, value)) send(made);
        });
    }

    /// Keys are kept, and compared with `<`. So give a `std::string`, and not a view.
    template <class KeyOf>
    [[nodiscard]] auto key_by(KeyOf key_of) const {
        using Key = std::decay_t<std::invoke_result_t<KeyOf&, const T&>>;
        static_assert(!std::is_same_v<Key, std::string_view>, "A key outlives its value, so it must own its text");
        return Keyed<T, Key>{*this, std::move(key_of)};
    }

    /// One window for all values. It takes the arguments of `Keyed::window`.
    template <class... Clock>
    [[nodiscard]] auto window(WindowShape shape, Clock... clock) const {
        return key_by([](const T&) { return std::monostate{}; }).window(shape, std::move(clock)...);
    }

    void to(Endpoint sink) const
        requires std::is_same_v<T, FlowFile>
    {
        outlet_->receivers.emplace_back([index = plan_->sinks.size()](detail::Engine& engine, const FlowFile& value) {
            engine.emit(index, value);
        });
        plan_->sinks.push_back(std::move(sink));
    }

private:
    template <class, class>
    friend class Windowed;

    template <class Made, class Step>
    [[nodiscard]] Stream<Made> then(Step step) const {
        auto next = std::make_shared<detail::Outlet<Made>>();
        // Shared, as `std::function` would refuse what cannot be copied.
        outlet_->receivers.emplace_back(
            [next, held = std::make_shared<Step>(std::move(step))](detail::Engine& engine, const T& value) {
                (*held)(value, [&](const Made& made) { next->send(engine, made); });
            });
        return {plan_, std::move(next)};
    }

    std::shared_ptr<detail::Plan> plan_;
    std::shared_ptr<detail::Outlet<T>> outlet_;
};

template <class T, class Key>
class Keyed {
public:
    Keyed(Stream<T> values, std::function<Key(const T&)> key_of)
        : values_{std::move(values)}, key_of_{std::move(key_of)} {}

    /// By the time at which a value is processed.
    [[nodiscard]] Windowed<T, Key> window(WindowShape shape) const { return {values_, {shape, key_of_}}; }

    /// By each value's own time. The result needs a call of `late` or of `drop_late`.
    template <class TimeOf>
    [[nodiscard]] Windowed<T, Key> window(WindowShape shape, EventTime<TimeOf> clock) const {
        return {values_, {shape, key_of_, std::move(clock.time_of), clock.lateness}};
    }

private:
    Stream<T> values_;
    std::function<Key(const T&)> key_of_;
};

template <class T, class Key>
class Windowed {
public:
    Windowed(Stream<T> values, detail::Windowing<T, Key> windowing)
        : values_{std::move(values)}, how_{std::make_shared<detail::Windowing<T, Key>>(std::move(windowing))} {
        const auto [size, slide] = how_->shape;
        if (slide <= Duration{} || slide > size || size / slide > most_overlap || how_->lateness < Duration{}) {
            throw Error{
                ErrorCode::bad_config,
                "A window's slide must be from a thousandth of its size up to all of it, and no time negative."};
        }
        values_.plan_->checks.emplace_back([how = how_] {
            if (!how->time_of || how->late_is_seen_to) return;
            throw Error{ErrorCode::bad_config, "A window on event time can get late data. Call late() or drop_late()."};
        });
    }

    /// Values whose windows had all ended when they came.
    [[nodiscard]] Stream<T> late() const {
        how_->late_is_seen_to = true;
        return {values_.plan_, how_->late};
    }

    [[nodiscard]] Windowed drop_late() const {
        how_->late_is_seen_to = true;
        return *this;
    }

    /// Each window starts with a copy of `initial`, and `add(Value&, const T&)` is called for each of its values.
    template <class Value, class Add>
    [[nodiscard]] Stream<Window<Value, Key>> aggregate(Value initial, Add add) const {
        const auto windower =
            std::make_shared<detail::Windower<T, Key, Value, Add>>(how_, std::move(initial), std::move(add));
        values_.outlet_->receivers.emplace_back(
            [windower](detail::Engine& engine, const T& value) { windower->add(engine, value); });
        values_.plan_->clockworks.push_back(windower);
        return {values_.plan_, windower->results};
    }

private:
    static constexpr Duration::rep most_overlap = 1000;

    Stream<T> values_;
    std::shared_ptr<detail::Windowing<T, Key>> how_;
};

struct JobOptions {
    std::string name{};  ///< In dead letters, and in the group of a topic that is given none, which then needs it.
    std::uint64_t memory = 48U << 20U;  ///< For FlowFiles. What windows make of them is not counted.
    /// How long a window may keep a source waiting before it fires early. For a `listen` source, at most 2 seconds.
    Duration max_window_hold{90'000};
    Duration drain_time{20'000};
    std::optional<Endpoint> dead_letter{};  ///< A topic or a folder. With none, a bad record holds its source.
    std::function<void(LogLevel, std::string_view)>
        log{};  ///< On any thread. Without it, warnings go to standard error.
};

class Job {
public:
    explicit Job(JobOptions options = {});
    Job(const Job&) = delete;
    Job& operator=(const Job&) = delete;
    ~Job();

    /// With a pipeline, its values are the records that come out of that.
    Stream<FlowFile> from(Endpoint source, records::Pipeline pipeline = {});

    /// Runs until `stop`, and waits out every failure of a server. It gives whether all was drained in time; nothing is
    /// lost either way. It throws `bad_config`, or what a function has thrown for a window's result. Call it once.
    bool run();

    /// From any thread, but not from a signal handler. Open windows fire, marked partial.
    void stop() noexcept;

private:
    friend class TestDriver;
    struct State;
    std::unique_ptr<State> state_;
};

/// Runs a job with no server, no thread and a clock of its own, for tests. Endpoints go by their names alone.
/// Its calls throw as `Job::run` does.
class TestDriver {
public:
    struct Rejected {
        FlowFile record;
        Error error;
    };

    explicit TestDriver(Job& job, Time start = {});
    TestDriver(const TestDriver&) = delete;
    TestDriver& operator=(const TestDriver&) = delete;
    ~TestDriver();

    void send(std::string_view source, const FlowFile& flow_file);
    void advance(Duration time);

    /// As `Job::stop` would.
    void stop();

    /// What has arrived since the last call.
    std::vector<FlowFile> take(std::string_view sink);
    std::vector<Rejected> take_rejected();

    /// How many of the FlowFiles that were sent a source would still have to keep.
    [[nodiscard]] std::size_t unacknowledged() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace s2s::stream
