#pragma once

#include <s2s/callback.hpp>
#include <s2s/context.hpp>
#include <s2s/core/budget.hpp>
#include <s2s/core/site.hpp>
#include <s2s/server_options.hpp>

#include <memory>
#include <stop_token>
#include <string>

// The asynchronous core under the public servers and the connectors. Every call may come from any thread and returns
// at once. Calls take effect in the order in which they were made, and callbacks run on the I/O thread.

namespace s2s::core {

/// Whole FlowFiles from a caller: a transaction that it has confirmed, or a part of one that is over the budget.
struct Arrival {
    SharedBatch batch{};  ///< Never empty. It counts against the port's account.
    Caller caller{};
    std::stop_token abandoned{};  ///< The caller was told of a failure, and so will send it again.
    /// Once, from any thread. To destroy it uncalled is a refusal. `destination_full` is told to the caller as such.
    Callback<void> answer{};
    bool partial = false;  ///< Its transaction can still fail, and then it comes again.
};

/// What tells one caller from another.
inline const std::string& name_of(const Caller& caller) noexcept {
    return caller.identity.empty() ? caller.host : caller.identity;
}

/// A port of a host. Destroying it removes the port.
class PortHandle {
public:
    virtual ~PortHandle() = default;
    [[nodiscard]] virtual const std::string& id() const = 0;
    virtual void set_state(PortState state) = 0;
};

class Inlet : public PortHandle {
public:
    /// `drained` runs once no push is under way. Only a port that is not running stays so.
    virtual void drain(Function<void()> drained) = 0;
};

class Outlet : public PortHandle {
public:
    /// Lets callers pull a batch of whole FlowFiles, which is not empty. `done` gets the number that were committed,
    /// which is all unless the offer is withdrawn. The offers of a lane go out in order, to one caller at a time.
    /// Those with an empty name for a lane go to all callers side by side.
    virtual void offer(std::string lane, SharedBatch batch, Function<void(std::size_t)> done) = 0;

    /// Ends the offers of a lane. What a caller holds of them counts as not committed, whatever it does later.
    virtual void withdraw(std::string lane) = 0;
};

/// A Site-to-Site server. Destroying it closes its listeners and connections.
class Host {
public:
    virtual ~Host() = default;

    /// Both throw `bad_config`. The inlet becomes the listener of its account.
    [[nodiscard]] virtual std::unique_ptr<Inlet> inlet(const ServerPort& port, PortState state, Account memory,
                                                       Function<void(Arrival)> handler) = 0;
    [[nodiscard]] virtual std::unique_ptr<Outlet> outlet(const ServerPort& port) = 0;

    virtual void start() = 0;
    [[nodiscard]] virtual std::string url() const = 0;
    [[nodiscard]] virtual const ServerOptions& options() const = 0;
};

/// Binds. Throws `bad_config`, or `io_error` for an address that cannot be had.
std::shared_ptr<Host> open_host(const Context& context, const ServerOptions& options);

/// Raises the process's limit on open files as far as it may. That is for a program to decide, and not for a library.
void allow_many_connections() noexcept;

/// Throws `bad_config` for TLS files that a host could not use.
void check_tls_files(const ServerOptions& options);

[[nodiscard]] bool uses_tls(const ServerOptions& options) noexcept;

/// The id that the port has on any host. Throws `bad_config` if one is set that is no UUID.
std::string port_id(const ServerPort& port, PortType type);

/// Throws `bad_config` unless they are well-formed, and are set just when there is TLS to check them by.
void check_identities(const std::vector<std::string>& identities, bool tls);

}  // namespace s2s::core
