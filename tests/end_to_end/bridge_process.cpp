#include "bridge_process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <sstream>
#include <thread>
#include <utility>

namespace s2s::test {

using namespace std::chrono_literals;

BridgeProcess::BridgeProcess(const std::string& config) {
    auto pattern = (std::filesystem::temp_directory_path() / "s2s-bridge-XXXXXX").string();
    if (mkdtemp(pattern.data()) == nullptr) throw std::system_error{errno, std::generic_category(), pattern};
    folder_ = pattern;
    const auto config_file = folder_ / "bridge.yaml";
    const auto log_file = folder_ / "log";
    std::ofstream{config_file} << "admin: none\n" << config;

    pid_ = fork();
    if (pid_ < 0) throw std::system_error{errno, std::generic_category(), "fork"};
    if (pid_ > 0) return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const int log = open(log_file.c_str(), O_WRONLY | O_CREAT | O_APPEND, S_IRUSR | S_IWUSR);
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    execl(BRIDGE_PROGRAM, "s2s-bridge", "run", config_file.c_str(), nullptr);
    _exit(EXIT_FAILURE);
}

BridgeProcess::~BridgeProcess() {
    if (pid_ > 0) end(SIGKILL);
    std::error_code ignored;
    remove_all(folder_, ignored);
}

std::string BridgeProcess::log() const {
    std::ostringstream text;
    text << std::ifstream{folder_ / "log"}.rdbuf();
    return text.str();
}

void BridgeProcess::wait_until(const std::function<bool()>& condition, const std::string& what) {
    const auto give_up = std::chrono::steady_clock::now() + 1min;
    for (; !condition(); std::this_thread::sleep_for(20ms)) {
        if (pid_ > 0 && waitpid(pid_, nullptr, WNOHANG) == pid_) pid_ = 0;
        if (pid_ == 0 || std::chrono::steady_clock::now() > give_up) {
            throw std::runtime_error{"Waited in vain for " + what + ". The bridge's log:\n" + log()};
        }
    }
}

void BridgeProcess::wait_for_log(const std::string& text) {
    wait_until([&] { return log().find(text) != std::string::npos; }, '"' + text + '"');
}

std::string BridgeProcess::url() {
    const std::string before = "listening at ";
    wait_for_log(before);
    const auto text = log();
    const auto start = text.find(before) + before.size();
    return text.substr(start, text.find('\n', start) - start);
}

int BridgeProcess::end(int signal) {
    int status = 0;
    if (pid_ == 0) return -1;
    kill(pid_, signal);
    waitpid(std::exchange(pid_, 0), &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

}  // namespace s2s::test
