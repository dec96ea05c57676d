#include <s2s/core/settings.hpp>
#include <s2s/core/text.hpp>
#include <s2s/core/units.hpp>
#include <s2s/error.hpp>

#include <array>

namespace s2s::core {
namespace {

using AddressPairs = decltype(ClientOptions::address_map);
using Kind = SettingKind;
using Options = ClientOptions;

Transport parse_transport(std::string_view text) {
    for (const auto transport : {Transport::automatic, Transport::raw, Transport::http}) {
        if (equals_ignoring_case(trim(text), to_string(transport))) return transport;
    }
    throw Error{ErrorCode::bad_config, in_quotes(text) + " is not a transport. Write auto, raw or http."};
}

AddressPairs parse_pairs(std::string_view text) {
    AddressPairs pairs;
    for (const auto item : split_list(text)) {
        const auto equals = item.find('=');
        if (equals == std::string_view::npos) {
            throw Error{ErrorCode::bad_config, in_quotes(item) + " is not a pair. Write ADVERTISED=REACHABLE."};
        }
        pairs.emplace_back(trim(item.substr(0, equals)), trim(item.substr(equals + 1)));
    }
    return pairs;
}

template <Kind SettingKind, class Value>
void read(Value& value, std::string_view text) {
    if constexpr (std::is_same_v<Value, Transport>) {
        value = parse_transport(text);
    } else if constexpr (SettingKind == Kind::map) {
        value = parse_pairs(text);
    } else if constexpr (SettingKind == Kind::flag) {
        value = parse_flag(text);
    } else if constexpr (SettingKind == Kind::count) {
        value = parse_count(text);
    } else if constexpr (SettingKind == Kind::size) {
        value = parse_size(text);
    } else if constexpr (SettingKind == Kind::duration) {
        value = parse_duration(text);
    } else {
        value = text;
    }
}

template <Kind SettingKind, class Value>
std::string show(const Value& value) {
    if constexpr (std::is_same_v<Value, Transport>) {
        return std::string{to_string(value)};
    } else if constexpr (SettingKind == Kind::map) {
        std::string text;
        for (const auto& [from, to] : value) text.append(text.empty() ? "" : ",").append(from).append("=").append(to);
        return text;
    } else if constexpr (SettingKind == Kind::flag) {
        return value ? "true" : "false";
    } else if constexpr (SettingKind == Kind::count) {
        return std::to_string(value);
    } else if constexpr (SettingKind == Kind::size) {
        return format_size(value);
    } else if constexpr (SettingKind == Kind::duration) {
        return format_duration(value);
    } else {
        return value;
    }
}

/// `Path` is the chain of members that leads from the options to the value.
template <Kind SettingKind, auto... Path>
constexpr Setting setting(std::string_view name, std::string_view help) {
    return {name, SettingKind, help,
            [](Options& options, std::string_view text) { read<SettingKind>((options.*....*Path), text); },
            [](const Options& options) { return show<SettingKind>((options.*....*Path)); }};
}

constexpr std::array settings{
    setting<Kind::list, &Options::url>("url", "NiFi's address, as a browser shows it; several for a cluster"),
    setting<Kind::text, &Options::transport>("transport", "auto, raw or http"),
    setting<Kind::path, &Options::tls, &TlsOptions::ca>(
        "tls.ca", "PEM file of the certificates to trust, in place of the system's"),
    setting<Kind::path, &Options::tls, &TlsOptions::cert>("tls.cert", "PEM file of our certificate, then its chain"),
    setting<Kind::path, &Options::tls, &TlsOptions::key>("tls.key", "PEM file of our private key"),
    setting<Kind::secret, &Options::tls, &TlsOptions::key_password>("tls.key_password", "Password of an encrypted key"),
    setting<Kind::path, &Options::tls, &TlsOptions::keystore>("tls.keystore", "PKCS12 file of our certificate and key"),
    setting<Kind::secret, &Options::tls, &TlsOptions::keystore_password>("tls.keystore_password",
                                                                         "Password of the keystore"),
    setting<Kind::path, &Options::tls, &TlsOptions::truststore>("tls.truststore",
                                                                "PKCS12 file of the certificates to trust"),
    setting<Kind::secret, &Options::tls, &TlsOptions::truststore_password>("tls.truststore_password",
                                                                           "Password of the truststore"),
    setting<Kind::text, &Options::tls, &TlsOptions::server_name>(
        "tls.server_name", "Name that NiFi's certificate must carry, if not the one dialled"),
    setting<Kind::text, &Options::user>("user", "User to log in to NiFi as"),
    setting<Kind::secret, &Options::password>("password", "Password of that user"),
    setting<Kind::secret, &Options::token>("token", "Bearer token, in place of a login"),
    setting<Kind::path, &Options::token_file>("token_file", "File that holds a bearer token, and may be replaced"),
    setting<Kind::text, &Options::proxy, &ProxyOptions::url>("proxy.url", "Forward proxy, as http://host:port"),
    setting<Kind::text, &Options::proxy, &ProxyOptions::user>("proxy.user", "User to log in to the proxy as"),
    setting<Kind::secret, &Options::proxy, &ProxyOptions::password>("proxy.password", "Password of the proxy's user"),
    setting<Kind::map, &Options::address_map>("address_map",
                                              "Addresses to dial in place of those that NiFi advertises"),
    setting<Kind::flag, &Options::discover_peers>("discover_peers",
                                                  "Use every node that NiFi lists, not only the URLs"),
    setting<Kind::flag, &Options::compression>("compression", "Compress each FlowFile on the wire"),
    setting<Kind::duration, &Options::timeout>("timeout", "Longest silence from NiFi, and longest hold of a RAW pull"),
    setting<Kind::duration, &Options::connect_timeout>("connect_timeout", "Longest wait for a connection"),
    setting<Kind::count, &Options::batch, &BatchLimits::count>("batch.count", "FlowFiles at which a transaction ends"),
    setting<Kind::size, &Options::batch, &BatchLimits::size>("batch.size", "Size at which a transaction ends"),
    setting<Kind::duration, &Options::batch, &BatchLimits::time>("batch.time", "Age at which a transaction ends"),
    setting<Kind::size, &Options::limits, &Limits::attributes_size>("limits.attributes_size",
                                                                    "Largest attributes of one received FlowFile"),
    setting<Kind::size, &Options::limits, &Limits::receive_size>("limits.receive_size",
                                                                 "Largest batch that is received whole"),
    setting<Kind::count, &Options::max_raw_pulls>("max_raw_pulls", "RAW pulls open at once on one node"),
};

}  // namespace

std::span<const Setting> client_settings() noexcept {
    return settings;
}

}  // namespace s2s::core

namespace s2s {

std::string_view to_string(Transport transport) noexcept {
    switch (transport) {
        case Transport::raw: return "raw";
        case Transport::http: return "http";
        case Transport::automatic: break;
    }
    return "auto";
}

void ClientOptions::set(std::string_view name, std::string_view value) {
    std::vector<std::string_view> names;
    for (const auto& setting : core::client_settings()) {
        if (setting.name == name) return setting.apply(*this, value);
        names.push_back(setting.name);
    }
    const auto meant = core::closest(name, names);
    throw Error{ErrorCode::bad_config, "There is no setting " + core::in_quotes(name) + "." +
                                           (meant ? " Did you mean " + std::string{*meant} + "?" : "")};
}

}  // namespace s2s
