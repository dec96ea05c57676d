#include <s2s/core/diagnosis.hpp>
#include <s2s/core/settings.hpp>

#include "api/blocking.hpp"
#include "client/failures.hpp"
#include "client/site_handle.hpp"
#include "doctor/examination.hpp"
#include "net/certificate.hpp"

namespace s2s::core {
namespace {

Task<std::vector<Certificate>> look_at(Courier& courier, Endpoint endpoint) {
    const auto connection = co_await courier.reach(endpoint);
    const auto context = TlsContext::for_looking();
    const auto started = co_await attempt(connection->socket().start_tls(context, endpoint.name, endpoint.dial.text()));
    // A NiFi that demands a client certificate shows its own before it refuses us.
    const auto* session = connection->socket().tls();
    auto chain = session != nullptr ? presented_chain(*session) : std::vector<Certificate>{};
    if (chain.empty()) started.value();
    co_return chain;
}

Task<std::vector<Certificate>> look_at_urls(SiteState& site) {
    std::optional<Error> failure;
    for (const auto& url : site.router.directory().addressing().urls()) {
        if (!url.secure) throw Error{ErrorCode::bad_config, "url: only an https URL has a certificate."};
        auto chain = co_await attempt(look_at(site.agent->courier(), url));
        if (chain) co_return std::move(chain.value());
        keep_most_telling(failure, chain.error());
    }
    throw Error{*failure};
}

std::string_view label_of(Finding::Level level) noexcept {
    return level == Finding::Level::ok ? "ok" : level == Finding::Level::warning ? "WARN" : "FAIL";
}

std::string padded(std::string_view text, std::size_t width) {
    return std::string{text}.append(width - std::min(text.size(), width - 1), ' ');
}

}  // namespace

std::vector<Finding> diagnose(const Context& context, const ClientOptions& options,
                              const std::vector<WantedPort>& wanted) {
    std::vector<Finding> findings;
    for (const auto& fault : find_faults(options)) {
        findings.push_back(
            {Finding::Level::failed, "settings", fault.setting + ": " + fault.message, ErrorCode::bad_config});
    }
    if (!findings.empty()) return findings;
    try {
        const SiteHandle site{context, options};
        return wait_for<std::vector<Finding>>([&](auto done) {
            site.run<std::vector<Finding>>([&](SiteState& state) { return Examination::run(state, wanted); },
                                           std::move(done), {});
        });
    } catch (const Error& error) {
        return {{Finding::Level::failed, "settings", error.what(), error.code()}};
    }
}

std::string format_findings(const std::vector<Finding>& findings) {
    constexpr std::size_t level_width = 6;
    constexpr std::size_t check_width = 11;
    std::string text;
    for (const auto& finding : findings) {
        text += padded(label_of(finding.level), level_width) + padded(finding.check, check_width) + finding.message;
        if (finding.code) text += " [" + std::string{to_string(*finding.code)} + "]";
        text += '\n';
    }
    return text;
}

std::vector<Certificate> fetch_certificates(const Context& context, const ClientOptions& options) {
    // The files that are set may be the very ones that the caller is about to write.
    const SiteHandle site{context,
                          {.url = options.url,
                           .tls = {.server_name = options.tls.server_name},
                           .proxy = options.proxy,
                           .timeout = options.timeout,
                           .connect_timeout = options.connect_timeout}};
    return wait_for<std::vector<Certificate>>(
        [&](auto done) { site.run<std::vector<Certificate>>(look_at_urls, std::move(done), {}); });
}

}  // namespace s2s::core
