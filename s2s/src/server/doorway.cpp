#include "server/doorway.hpp"

namespace s2s::core {
namespace {

using namespace std::chrono_literals;

/// Connections past the limit that are being told so. Any more wait in the kernel's backlog.
constexpr std::size_t most_surplus = 64;

}  // namespace

Doorway::Doorway(const ServerOptions& options, const Log& log)
    : tls_{uses_tls(options) ? std::optional{TlsContext::for_serving(options.tls)} : std::nullopt},
      http_{parse_bind(options.bind), "bind"},
      raw_{options.raw_bind.empty() ? nullptr : std::make_unique<Listener>(parse_bind(options.raw_bind), "raw_bind")},
      station_{options, raw_ ? raw_->address().port : std::uint16_t{0}, log},
      held_{options} {}

void Doorway::start() {
    if (accepting_.size() > 0) return;
    accepting_.spawn(accept_all(http_, Transport::http));
    if (raw_) accepting_.spawn(accept_all(*raw_, Transport::raw));
}

Task<void> Doorway::accept_all(Listener& listener, Transport transport) {
    const auto& options = station_.options();
    while (true) {
        while (visits_.size() >= options.limits.connections + most_surplus) co_await sleep_for(50ms);
        auto accepted = co_await attempt(listener.accept(options.timeout));
        if (!accepted) {
            station_.warn(accepted.error().what());
            co_await sleep_for(500ms);
            continue;
        }
        const bool surplus = visits_.size() >= options.limits.connections;
        auto visit = receive(std::move(accepted).value(), transport, surplus);
        if (surplus) {
            station_.warn("A caller is turned away, as " + std::to_string(options.limits.connections) +
                          " are connected. Raise limits.connections.");
            visit = guarded(std::move(visit), time_out_after(2s, {}));
        }
        visits_.spawn(std::move(visit));
        // A crowd at the door must not keep the thread from those inside.
        if (visits_.size() % 32 == 0) co_await yield();
    }
}

Task<void> Doorway::receive(Listener::Accepted accepted, Transport transport, bool surplus) {
    Visit visit{station_, std::move(accepted), surplus};
    const auto served = co_await attempt(serve(visit, transport));
    if (!served) station_.report(visit.caller(), served.error());
    if (served || served.error().code() != ErrorCode::timeout) co_await visit.linger();
}

Task<void> Doorway::serve(Visit& visit, Transport transport) {
    if (tls_) co_await visit.identify(*tls_);
    auto service = transport == Transport::raw ? serve_raw(visit) : serve_http(visit, held_);
    co_await service;
}

}  // namespace s2s::core
