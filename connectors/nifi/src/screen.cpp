#include "screen.hpp"

#include <s2s/core/sendable.hpp>

namespace s2s::nifi {

stream::Answer screen(const Batch& batch) {
    stream::Answer answer;
    for (std::size_t index = 0; index < batch.size() && answer.empty(); ++index) {
        if (const auto why = core::why_unsendable(batch[index].attributes)) {
            answer.push_back({index, stream::Verdict::rejected, Error{ErrorCode::bad_record, *why + "."}});
            stream::leave_unsent(answer, index + 1, batch.size());
        }
    }
    return answer;
}

}  // namespace s2s::nifi
