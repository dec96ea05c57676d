#include "client/port_lookup.hpp"

#include <s2s/core/text.hpp>

#include "wire/port_refusal.hpp"

#include <algorithm>

namespace s2s::core {
namespace {

std::string listing(const std::vector<std::string_view>& names) {
    constexpr std::size_t most_listed = 20;
    if (names.empty()) return "none";
    const auto listed = std::min(names.size(), most_listed);
    std::string text;
    for (std::size_t index = 0; index < listed; ++index) {
        if (index > 0) text += index + 1 == names.size() ? " and " : ", ";
        text += in_quotes(names[index]);
    }
    return listed == names.size() ? text : text + " and " + std::to_string(names.size() - listed) + " more";
}

}  // namespace

const Port* port_called(const SiteDescription& site, std::string_view name, PortType type) {
    const Port* named = nullptr;
    for (const auto& port : site.ports) {
        if (port.type != type) continue;
        if (equals_ignoring_case(port.id, name)) return &port;
        if (port.name == name) named = &port;
    }
    return named;
}

Error unknown_port(const SiteDescription& site, std::string_view name, std::optional<PortType> type,
                   const std::string& identity) {
    std::vector<std::string_view> names;
    bool faces_away = false;
    for (const auto& port : site.ports) {
        if (!type || port.type == type) names.push_back(port.name);
        faces_away = faces_away || port.name == name || port.id == name;
    }
    const auto sought = type ? describe(Port{.name = std::string{name}, .type = *type}) : "port " + in_quotes(name);
    auto message = "NiFi has no " + sought + (site.secure ? " that " + identity + " may use" : "") + ". It offers " +
                   listing(names) + ".";
    if (faces_away) {
        message += " That port faces the other way: data is sent to an input port, and received from an output port.";
    } else if (const auto meant = closest(name, names)) {
        message += " Did you mean " + in_quotes(*meant) + "?";
    } else {
        message += " A port inside a process group must allow remote connections.";
    }
    if (site.secure) message += ' ' + hidden_without_policy(type);
    return {ErrorCode::unknown_port, message};
}

std::string hidden_without_policy(std::optional<PortType> type) {
    return "A port is hidden without the policy " + std::string{policy_of(type.value_or(PortType::input))} +
           (type ? "" : " or " + std::string{policy_of(PortType::output)}) + ".";
}

}  // namespace s2s::core
