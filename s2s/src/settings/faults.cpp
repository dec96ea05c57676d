#include <s2s/core/settings.hpp>
#include <s2s/core/text.hpp>
#include <s2s/error.hpp>

#include "settings/address.hpp"

#include <limits>

namespace s2s::core {
namespace {

class Faults {
public:
    void add_if(bool wrong, std::string_view setting, std::string_view message) {
        if (wrong) found.push_back({std::string{setting}, std::string{message}});
    }

    template <class Parse>
    void add_if_throws(std::string_view setting, Parse parse) {
        try {
            parse();
        } catch (const Error& error) {
            add_if(true, setting, error.what());
        }
    }

    std::vector<SettingFault> found;
};

void check_tls(const TlsOptions& tls, bool plain, Faults& faults) {
    faults.add_if(!tls.key.empty() && tls.cert.empty(), "tls.key", "a key needs its certificate. Set tls.cert.");
    faults.add_if(!tls.cert.empty() && tls.key.empty(), "tls.cert",
                  "a certificate needs its key. Set tls.key, to the same file if that holds both.");
    faults.add_if(!tls.cert.empty() && !tls.keystore.empty(), "tls.keystore",
                  "tls.cert also names a certificate. Keep one of the two.");
    faults.add_if(!tls.server_name.empty() && !is_host(tls.server_name), "tls.server_name",
                  "this is not a host name. Write a name from NiFi's certificate, with no port.");
    faults.add_if(plain && !(tls.ca + tls.cert + tls.keystore + tls.truststore + tls.server_name).empty(), "url",
                  "tls is set, but the URL says http, so nothing would be encrypted. Write https, or remove tls.");
}

void check_login(const ClientOptions& options, bool plain, Faults& faults) {
    const int ways = int{!options.user.empty()} + int{!options.token.empty()} + int{!options.token_file.empty()};
    const auto* setting = !options.token_file.empty() ? "token_file" : !options.token.empty() ? "token" : "user";
    faults.add_if(ways > 1, setting, "user, token and token_file each log in. Keep one.");
    faults.add_if(!options.user.empty() && options.password.empty(), "user", "a user needs a password. Set password.");
    faults.add_if(options.user.empty() && !options.password.empty(), "password", "a password needs a user. Set user.");
    faults.add_if(ways > 0 && plain, setting, "a login is never sent in clear. Use an https URL, or remove it.");
    faults.add_if(ways > 0 && options.transport == Transport::raw && (options.tls.cert + options.tls.keystore).empty(),
                  "transport", "RAW has no login, only client certificates. Use http, or set tls.cert and tls.key.");
}

void check_bounds(const ClientOptions& options, Faults& faults) {
    // NiFi reads these as Java ints, and doubles the timeout.
    constexpr std::int64_t java_int = std::numeric_limits<std::int32_t>::max();
    constexpr std::string_view bad_time = "this must be between 1ms and 12 days.";
    constexpr std::string_view zero = "this must be above zero.";
    const auto out_of_range = [](std::chrono::milliseconds time) {
        return time.count() < 1 || time > std::chrono::days{12};
    };
    faults.add_if(out_of_range(options.timeout), "timeout", bad_time);
    faults.add_if(out_of_range(options.connect_timeout), "connect_timeout", bad_time);
    faults.add_if(out_of_range(options.batch.time), "batch.time", bad_time);
    faults.add_if(options.batch.count == 0 || options.batch.count > java_int, "batch.count",
                  "this must be between 1 and 2147483647.");
    faults.add_if(static_cast<std::int64_t>(options.batch.size) <= 0, "batch.size", zero);
    faults.add_if(options.limits.attributes_size == 0, "limits.attributes_size", zero);
    faults.add_if(options.limits.receive_size == 0, "limits.receive_size", zero);
    faults.add_if(options.max_raw_pulls == 0, "max_raw_pulls", zero);
}

}  // namespace

std::vector<SettingFault> find_faults(const ClientOptions& options) {
    Faults faults;
    bool plain = false;
    faults.add_if_throws("url", [&] { plain = !parse_urls(options.url).front().secure; });
    faults.add_if_throws("address_map", [&] { return AddressMap{options.address_map}; });
    faults.add_if_throws("proxy.url", [&] { return parse_proxy(options.proxy); });
    faults.add_if(options.proxy.url.empty() && !options.proxy.user.empty(), "proxy.user",
                  "there is no proxy to log in to. Set proxy.url.");
    faults.add_if(!options.proxy.url.empty() && options.transport == Transport::raw, "transport",
                  "RAW cannot go through a proxy. Use http, or remove proxy.url.");
    check_tls(options.tls, plain, faults);
    check_login(options, plain, faults);
    check_bounds(options, faults);
    return std::move(faults.found);
}

}  // namespace s2s::core
