#pragma once

#include <s2s/flow_file.hpp>
#include <s2s/records.hpp>
#include <s2s/stream/endpoint.hpp>

#include <chrono>
#include <functional>
#include <memory>
#include <optional>

// What the templates of `s2s/stream.hpp` stand on. Nothing in `detail` is for users, and any of it may change.

namespace s2s::stream {

using Duration = std::chrono::milliseconds;
using Time = std::chrono::sys_time<Duration>;

namespace detail {

/// The acknowledgements that a window keeps. To destroy it unpaid gives their data back to the source.
class Debt {
public:
    Debt();
    Debt(Debt&& other) noexcept;
    Debt& operator=(Debt&& other) noexcept;
    ~Debt();

    struct Claims;
    std::unique_ptr<Claims> claims;
};

/// Knows the *cause* of the value in hand, which is a source's record or a window's debt.
class Engine {
public:
    [[nodiscard]] virtual Time now() const = 0;
    /// Whether data that was taken before may come again, although no result of it was written.
    [[nodiscard]] virtual bool expects_repeats() const = 0;

    virtual void emit(std::size_t sink, const FlowFile& flow_file) = 0;

    /// Adds the cause to the debt.
    virtual void owe(Debt& debt) = 0;
    [[nodiscard]] virtual bool is_overdue(const Debt& debt) const = 0;

    /// Calls `pass_on` with the debt as the cause. It is settled once all that comes of that is durable.
    virtual void pay(Debt debt, const std::function<void()>& pass_on) = 0;

protected:
    ~Engine() = default;
};

enum class Hurry { none, overdue, all };

/// An operator that keeps data for later.
class Clockwork {
public:
    virtual ~Clockwork() = default;
    virtual void tick(Engine& engine, Hurry hurry) = 0;
    [[nodiscard]] virtual std::optional<Time> due() const = 0;
    /// Gives back all that it keeps.
    virtual void clear() = 0;
};

template <class T>
struct Outlet {
    void send(Engine& engine, const T& value) const {
        for (const auto& receiver : receivers) receiver(engine, value);
    }

    std::vector<std::function<void(Engine&, const T&)>> receivers;
};

/// One source, and all that follows from it.
struct Plan {
    Endpoint source;
    records::Pipeline pipeline;
    std::shared_ptr<Outlet<FlowFile>> root = std::make_shared<Outlet<FlowFile>>();
    std::vector<Endpoint> sinks{};
    std::vector<std::shared_ptr<Clockwork>> clockworks{};  ///< Each after those that feed it.
    std::vector<std::function<void()>> checks{};           ///< Each throws `bad_config`.
};

}  // namespace detail
}  // namespace s2s::stream
