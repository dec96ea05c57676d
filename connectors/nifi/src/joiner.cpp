#include "joiner.hpp"

#include <s2s/core/pieces.hpp>

#include <vector>

namespace s2s::nifi {

Batch Joiner::add(Batch batch) {
    const auto piece = core::piece_of(batch);
    if (!piece || piece->total > max_whole_size_) return batch;
    if (piece->offset == 0) {
        reservation_ = memory_.reserve(piece->total);
        content_.reserve(piece->total);
    }
    const auto flow_file = batch[0];
    content_ += flow_file.content;

    Batch whole;
    if (piece->last) {
        whole.add(std::vector<AttributeView>{flow_file.attributes.begin(), flow_file.attributes.end()}, content_);
        std::string{}.swap(content_);
        reservation_ = {};
    }
    return whole;
}

}  // namespace s2s::nifi
