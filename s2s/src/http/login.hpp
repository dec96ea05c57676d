#pragma once

#include "async/waiting.hpp"
#include "http/courier.hpp"

#include <filesystem>
#include <map>

namespace s2s::core {

/// Bearer tokens: given, read from a file, or got by user and password.
class Login {
public:
    /// Throws `bad_config` for a token that cannot work. Both arguments must outlive it.
    Login(const ClientOptions& options, Courier& courier);

    /// Empty, if no login is set.
    Task<std::string> token_for(Endpoint endpoint);

    /// NiFi refused this token. Returns whether the next one may be another.
    bool refused(const Endpoint& endpoint, const std::string& token);

private:
    /// A token may be good only on the node that issued it.
    struct Session {
        std::string token;
        SharedWork logging_in;
    };

    void read_token_file();
    Task<void> log_in(Endpoint endpoint, Session& session);

    const ClientOptions& options_;
    Courier& courier_;
    std::string given_;
    std::optional<std::filesystem::file_time_type> file_changed_;
    std::map<std::string, Session> sessions_;
};

}  // namespace s2s::core
