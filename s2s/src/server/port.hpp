#pragma once

#include <s2s/server_options.hpp>

#include "server/identities.hpp"
#include "wire/messages.hpp"

#include <deque>
#include <memory>

namespace s2s::core {

/// What input and output ports have in common. It can be made on any thread, and then belongs to the I/O thread.
class ServedPort {
public:
    /// Throws `bad_config`.
    ServedPort(const ServerPort& port, PortType type);
    ServedPort(const ServedPort&) = delete;
    ServedPort& operator=(const ServedPort&) = delete;
    virtual ~ServedPort() = default;

    [[nodiscard]] const std::string& id() const noexcept { return id_; }
    [[nodiscard]] const std::string& name() const noexcept { return name_; }
    [[nodiscard]] PortType type() const noexcept { return type_; }
    [[nodiscard]] Port listing() const;
    [[nodiscard]] bool allows(const Caller& caller) const { return identities_.allow(caller.identity); }

    [[nodiscard]] PortState state() const noexcept { return state_; }
    void set_state(PortState state) noexcept { state_ = state; }

    /// Throws the refusal of a new transaction, if one is due.
    void check_running() const;

    void take_faults_from(std::shared_ptr<std::deque<Fault>> faults) noexcept { faults_ = std::move(faults); }
    std::optional<Fault> take_fault();

    /// No callback runs after this, though open transactions may still refer to the port.
    virtual void close() = 0;

private:
    std::string name_;
    PortType type_;
    std::string id_;
    Identities identities_;
    PortState state_ = PortState::running;
    std::shared_ptr<std::deque<Fault>> faults_;
};

/// The protocol's words for a failure.
Response response_to(const Error& error);

}  // namespace s2s::core
