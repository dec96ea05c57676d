#include "api/sender_state.hpp"

namespace s2s {

Sender::Sender(std::shared_ptr<State> state) noexcept : state_{std::move(state)} {}
Sender::Sender(Sender&&) noexcept = default;

Sender& Sender::operator=(Sender&& other) noexcept {
    const Sender replaced{std::exchange(state_, std::move(other.state_))};
    return *this;
}

Sender::~Sender() {
    if (state_) state_->close();
}

void Sender::submit(const FlowFile& flow_file) {
    const std::vector<AttributeView> attributes(flow_file.attributes.begin(), flow_file.attributes.end());
    state_->submit(attributes, flow_file.content);
}

void Sender::submit(std::span<const AttributeView> attributes, std::string_view content) {
    state_->submit(attributes, content);
}

void Sender::flush() {
    state_->flush();
}

std::uint64_t Sender::committed() const {
    return state_->committed();
}

void Sender::cancel() noexcept {
    if (state_) state_->cancel();
}

}  // namespace s2s
