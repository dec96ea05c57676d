#include "completion.hpp"

#include "framing/framing.hpp"

#include <s2s/core/text.hpp>

namespace s2s::cli {

std::string completion_script(std::string_view shell, const std::vector<CommandFlags>& commands) {
    if (shell != "bash" && shell != "zsh") {
        throw Error{ErrorCode::bad_config,
                    "There is no completion for " + core::in_quotes(shell) + ". Write bash or zsh."};
    }
    std::string names;
    std::string cases;
    for (const auto& [command, flags] : commands) {
        names += ' ' + command;
        cases += "            " + command + ") words='";
        for (const auto& flag : flags) cases += ' ' + flag;
        cases += "'; break ;;\n";
    }
    std::string framing_names;
    for (const auto& framing : framings()) framing_names.append(" ").append(framing.name);

    // With no reply, the shell completes file names.
    return std::string{shell == "zsh" ? "autoload -U +X bashcompinit && bashcompinit\n" : ""} + R"(_s2s() {
    local current=${COMP_WORDS[COMP_CWORD]} word words=
    for word in "${COMP_WORDS[@]:1:$COMP_CWORD-1}"; do
        case $word in
)" + cases +
           R"(        esac
    done
    case ${COMP_WORDS[COMP_CWORD-1]} in
        --framing) words=')" +
           framing_names + R"(' ;;
        --transport) words='auto raw http' ;;
        completion) words='bash zsh' ;;
        *) if [[ -z $words ]]; then words=')" +
           names + R"('; elif [[ $current != -* ]]; then words=; fi ;;
    esac
    COMPREPLY=($(compgen -W "$words" -- "$current"))
}
complete -o default -F _s2s s2s
)";
}

}  // namespace s2s::cli
