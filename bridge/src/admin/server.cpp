#include "admin/admin.hpp"
#include "page_files.hpp"

namespace s2s::bridge {
namespace {

core::WebReply answer(std::string_view path, const StatusSource& source) {
    if (path == "/") return {200, std::string{index_html}, "text/html; charset=utf-8"};
    if (path == "/status.css") return {200, std::string{status_css}, "text/css; charset=utf-8"};
    if (path == "/status.js") return {200, std::string{status_js}, "text/javascript; charset=utf-8"};
    if (path != "/healthz" && path != "/readyz" && path != "/metrics" && path != "/api/status") {
        return {404, "There are /, /api/status, /metrics, /healthz and /readyz.\n"};
    }
    const auto status = source();
    if (!status) return {503, "The runtime does not answer.\n"};
    if (path == "/metrics") return {200, to_metrics(*status), "text/plain; version=0.0.4; charset=utf-8"};
    if (path == "/api/status") return {200, to_json(*status), "application/json"};
    if (path == "/readyz" && !status->ready) return {503, "The bridge is starting or stopping.\n"};
    return {200, "ok\n"};
}

}  // namespace

std::unique_ptr<core::WebServer> start_admin(const AdminOptions& options, StatusSource source, const stream::Log& log) {
    if (options.bind.empty()) return nullptr;
    try {
        auto server = std::make_unique<core::WebServer>(
            options.bind, "admin.bind", [source = std::move(source)](auto path) { return answer(path, source); });
        log(LogLevel::info, "status page at " + server->url());
        return server;
    } catch (const Error& error) {
        if (!options.is_default) throw;
        log(LogLevel::warning, std::string{"runs with no status page and no metrics: "} + error.what());
        return nullptr;
    }
}

}  // namespace s2s::bridge
