#pragma once

#include <s2s/export.h>
#include <s2s/batch.hpp>
#include <s2s/callback.hpp>
#include <s2s/site_info.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

// Each of these has one user at a time, except that `cancel` may be called from any thread. Each may outlive its
// client. Destroying one that was not committed rolls it back.

namespace s2s {

/// FlowFiles that NiFi holds until they are committed. They stay readable after that.
class S2S_API ReceivedBatch {
public:
    using iterator = Batch::iterator;
    using const_iterator = iterator;
    using value_type = FlowFileView;

    ReceivedBatch() noexcept;
    ReceivedBatch(ReceivedBatch&& other) noexcept;
    ReceivedBatch& operator=(ReceivedBatch&& other) noexcept;
    ~ReceivedBatch();

    [[nodiscard]] const Batch& flow_files() const noexcept { return flow_files_; }
    FlowFileView operator[](std::size_t index) const noexcept { return flow_files_[index]; }
    [[nodiscard]] iterator begin() const noexcept { return flow_files_.begin(); }
    [[nodiscard]] iterator end() const noexcept { return flow_files_.end(); }
    [[nodiscard]] std::size_t size() const noexcept { return flow_files_.size(); }
    [[nodiscard]] bool empty() const noexcept { return flow_files_.empty(); }

    /// Moves the FlowFiles out, so that the transaction can be held without their memory.
    [[nodiscard]] Batch take_flow_files() noexcept { return std::move(flow_files_); }

    /// Tells NiFi to forget the FlowFiles, and returns once it has. Store them first. If it throws, they may come
    /// again; after `checksum_mismatch`, which only HTTP finds this late, what was stored is damaged.
    void commit();
    void async_commit(Callback<void> done);

    /// Commits, and asks for the next batch in the same write. This is the fast way to drain a port.
    [[nodiscard]] ReceivedBatch commit_and_receive();

    /// Gives the FlowFiles back to NiFi.
    void cancel() noexcept;

private:
    friend class Client;
    struct State;
    Batch flow_files_;
    std::shared_ptr<State> state_;
};

/// A push of content of any size, in bounded memory.
class S2S_API SendTransaction {
public:
    SendTransaction(SendTransaction&& other) noexcept;
    SendTransaction& operator=(SendTransaction&& other) noexcept;
    ~SendTransaction();

    void add(const FlowFile& flow_file);

    /// Starts a FlowFile. Exactly `size` bytes must follow through `write`, as the size travels first.
    void begin(const Attributes& attributes, std::uint64_t size);
    void write(std::string_view content);

    SendResult commit();
    void cancel() noexcept;

private:
    friend class Client;
    struct State;
    explicit SendTransaction(std::unique_ptr<State> state) noexcept;
    std::unique_ptr<State> state_;
};

/// What comes before a FlowFile's content. The attributes are valid until the next call of `next`.
struct FlowFileHeader {
    AttributesView attributes{};
    std::uint64_t content_size = 0;
};

/// A pull of content of any size, in bounded memory.
class S2S_API ReceiveTransaction {
public:
    ReceiveTransaction(ReceiveTransaction&& other) noexcept;
    ReceiveTransaction& operator=(ReceiveTransaction&& other) noexcept;
    ~ReceiveTransaction();

    /// Moves to the next FlowFile, past any content left unread. Gives nothing at the end of the transaction.
    std::optional<FlowFileHeader> next();

    /// The next run of this FlowFile's content, valid until the next call. It is empty at the end.
    std::string_view read();

    /// As `ReceivedBatch::commit`. NiFi cannot commit in part, so `next` must have reached the end.
    void commit();
    void cancel() noexcept;

private:
    friend class Client;
    struct State;
    explicit ReceiveTransaction(std::unique_ptr<State> state) noexcept;
    std::unique_ptr<State> state_;
};

}  // namespace s2s
