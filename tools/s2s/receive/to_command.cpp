#include "receive/destination.hpp"
#include "receive/file_name.hpp"

#include <s2s/core/text.hpp>

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace s2s::cli {
namespace {

/// Our environment, with these `NAME=VALUE` entries in place of any of the same name.
std::vector<char*> environment_with(std::span<std::string> added) {
    std::vector<char*> entries;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const auto replaces = [&](std::string_view other) {
            return std::string_view{*entry}.starts_with(other.substr(0, other.find('=') + 1));
        };
        if (std::ranges::none_of(added, replaces)) entries.push_back(*entry);
    }
    for (auto& entry : added) entries.push_back(entry.data());
    entries.push_back(nullptr);
    return entries;
}

pid_t start_shell(const std::string& command, const File& input, std::span<std::string> variables) {
    const auto environment = environment_with(variables);
    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawn_file_actions_adddup2(&actions, input.descriptor(), STDIN_FILENO);

    // This program ignores SIGPIPE, and a child would inherit that.
    sigset_t restored;
    ::sigemptyset(&restored);
    ::sigaddset(&restored, SIGPIPE);
    posix_spawnattr_t attributes;
    ::posix_spawnattr_init(&attributes);
    ::posix_spawnattr_setsigdefault(&attributes, &restored);
    ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

    const std::array<const char*, 4> arguments{"sh", "-c", command.c_str(), nullptr};
    pid_t child = 0;
    const int failure = ::posix_spawn(&child, "/bin/sh", &actions, &attributes,
                                      const_cast<char* const*>(arguments.data()), environment.data());
    ::posix_spawnattr_destroy(&attributes);
    ::posix_spawn_file_actions_destroy(&actions);
    errno = failure;
    if (failure != 0) throw errno_error("start /bin/sh");
    return child;
}

siginfo_t wait_for(pid_t child, const std::stop_token& abandon) {
    siginfo_t end{};
    {
        // The child is not reaped while it may still be signalled, so its id cannot have gone to another process.
        const std::stop_callback terminate{abandon, [child] { ::kill(child, SIGTERM); }};
        while (::waitid(P_PID, child, &end, WEXITED | WNOWAIT) != 0) {
            if (errno != EINTR) throw errno_error("wait for the command");
        }
    }
    ::waitpid(child, nullptr, 0);
    return end;
}

/// The FlowFile waits in a temporary file until it is whole, so that the command never takes a part for all of it.
class CommandDestination final : public Destination {
public:
    CommandDestination(std::string command, const Framing& framing, std::stop_token abandon)
        : command_{std::move(command)}, framing_{framing}, abandon_{std::move(abandon)} {
        // If it were ignored, as a parent may have left it, the command's exit status would be thrown away.
        std::signal(SIGCHLD, SIG_DFL);
    }

    void write(const FlowFileView& flow_file, const core::Piece& piece) override {
        if (piece.offset == 0) {
            secure();
            waiting_.emplace(File::temporary(), framing_);
            file_name_ = FileName{flow_file}.plain();
            uuid_ = core::printable(flow_file.attribute("uuid").value_or(""));
        }
        waiting_->write(flow_file, piece);
    }

    void secure() override {
        if (!waiting_) return;
        waiting_->file().seek(0);
        std::array variables{"S2S_FILENAME=" + file_name_, "S2S_UUID=" + uuid_};
        has_run_ = true;
        const auto end = wait_for(start_shell(command_, waiting_->file(), variables), abandon_);
        waiting_.reset();
        if (end.si_code == CLD_EXITED && end.si_status == 0) return;
        const auto how = end.si_code == CLD_EXITED ? "exited with status " : "was ended by signal ";
        throw Error{ErrorCode::io_error, "The command " + (how + std::to_string(end.si_status)) + " on FlowFile " +
                                             uuid_ + " (" + file_name_ + "), which stays in NiFi."};
    }

    void committed() override { has_run_ = false; }

    bool abort(bool damaged) override {
        waiting_.reset();
        return !(std::exchange(has_run_, false) && damaged);
    }

private:
    std::string command_;
    const Framing& framing_;
    std::stop_token abandon_;
    std::optional<RecordFile> waiting_;
    std::string file_name_;
    std::string uuid_;
    bool has_run_ = false;  ///< In this transaction.
};

}  // namespace

std::unique_ptr<Destination> to_command(std::string command, const Framing& framing, std::stop_token abandon) {
    return std::make_unique<CommandDestination>(std::move(command), framing, std::move(abandon));
}

}  // namespace s2s::cli
