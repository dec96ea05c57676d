#pragma once

#include <s2s/export.h>
#include <s2s/batch.hpp>

#include <cstdint>
#include <memory>

namespace s2s {

/// The fast way to send: it gathers FlowFiles into transactions, and uploads each while the one before commits.
///
/// A FlowFile goes at once if nothing is under way, and otherwise joins the next transaction, within the client's
/// batch limits. Faults that pass are waited out for `SenderOptions::retry_for`. Anything else, and any unknown
/// outcome, is thrown by the next call. Nothing is dropped then: the call after that sends the rest again.
///
/// Destroying a sender abandons what is not yet committed, so end with `flush`. All calls are thread-safe.
class S2S_API Sender {
public:
    Sender(Sender&& other) noexcept;
    Sender& operator=(Sender&& other) noexcept;
    ~Sender();

    /// Copies the FlowFile. Blocks while the sender is full. If it throws, this FlowFile was not taken.
    void submit(const FlowFile& flow_file);
    void submit(std::span<const AttributeView> attributes, std::string_view content);

    /// Returns once NiFi has committed all that was submitted before.
    void flush();

    /// How many FlowFiles, counted from the first and with no gap, NiFi has committed.
    [[nodiscard]] std::uint64_t committed() const;

    /// Ends the sender for good. Blocked and later calls throw `cancelled`.
    void cancel() noexcept;

private:
    friend class Client;
    class State;
    explicit Sender(std::shared_ptr<State> state) noexcept;
    std::shared_ptr<State> state_;
};

}  // namespace s2s
