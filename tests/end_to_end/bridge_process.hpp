#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <string>

namespace s2s::test {

/// The built `s2s-bridge`, running on a config. It cannot outlive this object, or the thread that made it.
class BridgeProcess {
public:
    explicit BridgeProcess(const std::string& config);
    BridgeProcess(const BridgeProcess&) = delete;
    BridgeProcess& operator=(const BridgeProcess&) = delete;
    ~BridgeProcess();

    [[nodiscard]] std::string log() const;

    /// Each throws, with the log, if the bridge ends or a minute passes first.
    void wait_until(const std::function<bool()>& condition, const std::string& what);
    void wait_for_log(const std::string& text);
    std::string url();

    /// Gives the exit status, or -1 if the signal killed it.
    int end(int signal);

private:
    std::filesystem::path folder_;
    pid_t pid_ = 0;
};

}  // namespace s2s::test
