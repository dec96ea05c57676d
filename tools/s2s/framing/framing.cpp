#include "framing/framing.hpp"

#include "framing/formats.hpp"

#include <s2s/core/text.hpp>

#include <array>

namespace s2s::cli {

std::span<const Framing> framings() noexcept {
    static constexpr std::array all{
        Framing{"none", read_unframed, write_unframed},
        Framing{"lines", read_lines, write_lines},
        Framing{"jsonl", read_json_lines, write_json_lines, true, false},
        Framing{"json", read_json_array, write_json_array, true, false},
        Framing{"flowfile-v3", read_flowfile_v3, write_flowfile_v3, true},
    };
    return all;
}

const Framing& framing_named(std::string_view name) {
    std::string names;
    for (const auto& framing : framings()) {
        if (core::equals_ignoring_case(name, framing.name)) return framing;
        names.append(names.empty() ? "" : ", ").append(framing.name);
    }
    throw Error{ErrorCode::bad_config, core::in_quotes(name) + " is not a framing. Write one of " + names + "."};
}

}  // namespace s2s::cli
