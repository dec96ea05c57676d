#pragma once

#include "commands.hpp"
#include "interrupt.hpp"
#include "receive/destination.hpp"
#include "retry.hpp"

#include <s2s/core/site.hpp>

#include <cstdint>
#include <memory>
#include <optional>

namespace s2s::cli {

/// Moves FlowFiles from a port to a destination. NiFi is told of each transaction only once that has secured it.
class Drain {
public:
    Drain(core::Site& site, const ReceiveRequest& request, Destination& destination, const Interrupt& interrupt,
          Console& console);

    /// Returns when the port is empty, the count is reached, or a signal has come.
    void run();

    /// FlowFiles that NiFi has let go of, or that were peeked at.
    [[nodiscard]] std::uint64_t received() const noexcept { return received_; }
    [[nodiscard]] std::optional<Transport> transport() const noexcept { return transport_; }

    /// Whether `run` failed after something damaged or incomplete had got out.
    [[nodiscard]] bool has_spoiled_output() const noexcept { return has_spoiled_output_; }

private:
    [[nodiscard]] core::PullOptions options_after(std::uint64_t received) const;
    [[nodiscard]] bool is_finished() const noexcept;
    std::uint64_t transfer();
    std::uint64_t store();
    void commit(std::uint64_t count);
    void recover_from(const Error& error);

    core::Site& site_;
    const ReceiveRequest& request_;
    Destination& destination_;
    const Interrupt& interrupt_;
    Console& console_;
    Retry retry_;
    std::unique_ptr<core::Pull> pull_;
    std::uint64_t received_ = 0;
    std::uint64_t bytes_ = 0;
    std::optional<Transport> transport_;
    bool has_spoiled_output_ = false;
};

}  // namespace s2s::cli
