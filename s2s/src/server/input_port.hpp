#pragma once

#include <s2s/core/host.hpp>

#include "server/intake.hpp"
#include "server/port.hpp"
#include "wire/packet_reader.hpp"

namespace s2s::core {

class InputPort final : public ServedPort {
public:
    InputPort(const ServerPort& port, const ServerOptions& options, Account memory, Intake::Holding holding,
              std::shared_ptr<Loop> loop, Function<void(Arrival)> handler);

    void drain(Function<void()> drained);
    void close() override;

private:
    friend class Reception;
    void tell_if_drained();

    ServerLimits limits_;
    Duration timeout_;
    std::shared_ptr<Loop> loop_;
    std::shared_ptr<Intake> intake_;
    Function<void(Arrival)> handler_;
    std::size_t receptions_ = 0;
    Function<void()> drained_;
};

/// One push, on either transport. Destroying it before `commit` has returned rolls it back.
class Reception {
public:
    /// Throws the port's refusal.
    Reception(std::shared_ptr<InputPort> port, Caller caller, bool compression);
    Reception(const Reception&) = delete;
    Reception& operator=(const Reception&) = delete;
    ~Reception();

    /// Waits for memory, then takes bytes up to the end of one packet. Returns whether it got there. `buffer` is the
    /// memory that the connection uses meanwhile.
    Task<bool> read(std::string_view& input, std::size_t buffer);

    /// The data has ended. Gives its checksum.
    std::string finish();

    /// A guard, which throws once the push has lost its memory to others.
    Task<void> until_evicted();

    /// Returns once the port's handler has accepted everything.
    Task<ResponseCode> commit();

    [[nodiscard]] std::size_t count() const noexcept { return count_; }

private:
    struct Answers;
    class Answer;

    void check_alive() const;
    void hand_on(bool partial);

    std::shared_ptr<InputPort> port_;
    Caller caller_;
    Stamp stamp_;
    std::optional<PacketReader> reader_;
    Intake::Claim claim_;
    Signal evicted_;
    std::shared_ptr<Answers> answers_;
    std::stop_source abandoned_;
    std::size_t count_ = 0;
    bool committed_ = false;
};

}  // namespace s2s::core
