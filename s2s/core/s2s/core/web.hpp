#pragma once

#include <s2s/callback.hpp>
#include <s2s/context.hpp>
#include <s2s/options.hpp>

#include <functional>
#include <memory>
#include <string>
#include <string_view>

// Small HTTP requests that are not Site-to-Site, on the library's own sockets, TLS and logins.

namespace s2s::core {

struct WebRequest {
    std::string method = "GET";
    std::string path{};
    std::string json{};  ///< The body.
};

struct WebReply {
    unsigned status = 200;
    std::string body{};
    std::string type = "text/plain; charset=utf-8";  ///< Only a server uses it.
};

class SiteHandle;

class WebClient {
public:
    enum class Service {
        nifi,   ///< Paths start below /nifi-api, and the login is NiFi's.
        other,  ///< Paths start below the URL, and the login is Basic.
    };

    /// Throws `bad_config`. Of several URLs, the first that can be reached is used.
    WebClient(const Context& context, ClientOptions options, Service service);

    /// Any status is a reply. `done` runs on the I/O thread.
    void call(WebRequest request, Callback<WebReply> done) const;

    /// Blocks, and throws `Error`.
    [[nodiscard]] WebReply call(WebRequest request) const;

private:
    std::shared_ptr<SiteHandle> site_;
    Service service_;
    std::string headers_;
};

/// Answers GET and HEAD until it is destroyed. On loopback it answers only to loopback's names, so that a web page
/// cannot reach it through a name of its own.
class WebServer {
public:
    /// It runs on the server's own thread, and gets the path without the query.
    using Handler = std::function<WebReply(std::string_view path)>;

    /// Throws `bad_config`, or `io_error` for an address that cannot be had. Messages call the address `setting`.
    WebServer(std::string_view bind, std::string_view setting, Handler handler);
    ~WebServer();

    [[nodiscard]] const std::string& url() const noexcept { return url_; }

private:
    struct State;
    Context context_;
    std::unique_ptr<State> state_;
    std::string url_;
};

/// The URL by which this machine reaches a server that is bound there. Throws `bad_config`.
std::string local_url_of(std::string_view bind);

/// For a part of a URL's path or query.
std::string url_encoded(std::string_view text);

}  // namespace s2s::core
