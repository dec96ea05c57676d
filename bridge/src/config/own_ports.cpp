#include "config/own_ports.hpp"

#include <s2s/core/host.hpp>
#include <s2s/core/text.hpp>

namespace s2s::bridge {

std::vector<std::string> read_subjects(const Value& value) {
    std::vector<std::string> subjects;
    for (const auto& item : value.items()) {
        item.attempt([&] { core::check_identities({subjects.emplace_back(item.filled_text())}, true); });
    }
    if (value.items().empty()) refuse("is empty, so nobody could use the port. Write a subject, or any.");
    return subjects;
}

void OwnPorts::read(const Section& section, Direction direction, Draft& draft) {
    const auto type = direction == Direction::port_to_topic ? PortType::input : PortType::output;
    const std::string end = type == PortType::input ? "from." : "to.";
    const auto* listen = section.find(end + "listen");
    for (const std::string_view key : {"id", "identities", "nifi"}) {
        const auto* value = section.find(end + std::string{key});
        if (value == nullptr || (key == "nifi") == (listen == nullptr)) continue;
        value->fault_at_key(listen == nullptr ? "is for listen, and not for a NiFi's port. Remove it."
                                              : "is for a NiFi's port, and not for listen. Remove it.");
    }
    if (listen == nullptr) return;

    auto& port = draft.route.listen.emplace(draft.listen);
    port.id = core::port_id(port, type);
    const bool tls = core::uses_tls(draft.server);
    if (tls && section.lacks(end + "identities")) listen->attempt([] { core::check_identities({}, true); });
    if (const auto* identities = section.find(end + "identities"); identities != nullptr && !tls) {
        identities->attempt([] { core::check_identities({"any"}, false); });
    }

    if (port.name.empty()) return;
    const auto [named, new_name] = names_.try_emplace({type, port.name}, draft.route.name);
    const auto [numbered, new_id] = ids_.try_emplace(port.id, draft.route.name);
    if (!new_name) {
        listen->fault("route " + core::in_quotes(named->second) + " has a port of this name too. Give each its own.");
    } else if (!new_id) {
        const auto* id = section.find(end + "id");
        (id != nullptr ? id : listen)
            ->fault("the port of route " + core::in_quotes(numbered->second) + " has this id too. Give each its own.");
    }
}

}  // namespace s2s::bridge
