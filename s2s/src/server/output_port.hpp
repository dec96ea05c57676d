#pragma once

#include <s2s/core/site.hpp>

#include "async/waiting.hpp"
#include "server/port.hpp"
#include "wire/packet_writer.hpp"

#include <map>
#include <set>

namespace s2s::core {

/// `Outlet` describes offers and lanes.
class OutputPort final : public ServedPort {
public:
    explicit OutputPort(const ServerPort& port) : ServedPort{port, PortType::output} {}

    void offer(std::string lane, SharedBatch batch, Function<void(std::size_t)> done);
    void withdraw(const std::string& lane);
    void close() override;

    /// FlowFiles that are offered and not yet committed.
    [[nodiscard]] std::size_t queued() const noexcept;

private:
    friend class Handout;

    struct Offer {
        std::uint64_t number;
        std::string lane;
        SharedBatch batch;
        Function<void(std::size_t)> done;  ///< Empty once the offer has ended.
        std::size_t committed = 0;
    };

    struct Span {
        bool operator<(const Span& other) const noexcept {
            return std::pair{offer->number, first} < std::pair{other.offer->number, other.first};
        }

        std::shared_ptr<Offer> offer;
        std::size_t first;
        std::size_t end;
    };

    void end(Offer& offer);

    std::uint64_t next_number_ = 0;
    std::map<std::uint64_t, std::shared_ptr<Offer>> offers_;
    std::set<Span> waiting_;
    std::set<std::string> held_lanes_;
    Signal more_;
    Time last_commit_;
};

/// One pull, on either transport. Destroying it before `commit` gives the FlowFiles back, in their old places.
class Handout {
public:
    explicit Handout(std::shared_ptr<OutputPort> port);
    Handout(const Handout&) = delete;
    Handout& operator=(const Handout&) = delete;
    ~Handout();

    /// Takes what is there. Returns whether that was anything.
    bool take(const BatchLimits& limits);

    /// As `take`, but a busy port gets a moment for its next offer: a client that is told "no data" sleeps for long.
    /// Throws the port's refusal.
    Task<bool> take_soon(BatchLimits limits);

    /// Starts the writer on the next run of FlowFiles, if one is left.
    bool start_next(PacketWriter& writer);

    [[nodiscard]] std::vector<FlowFile> copies() const;
    [[nodiscard]] std::size_t count() const noexcept { return count_; }

    void commit();

private:
    Task<bool> take_when_offered(BatchLimits limits);
    void release_lanes();

    std::shared_ptr<OutputPort> port_;
    std::vector<OutputPort::Span> spans_;
    std::set<std::string> lanes_;
    std::size_t count_ = 0;
    std::size_t started_ = 0;
};

}  // namespace s2s::core
