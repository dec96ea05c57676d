#pragma once

#include "config/section.hpp"

#include <s2s/site_info.hpp>

#include <map>

namespace s2s::bridge {

/// Checks the `listen` ends of routes, against each other and against the server.
class OwnPorts {
public:
    /// For a route whose options have been applied. If it listens, this sets `draft.route.listen`.
    void read(const Section& section, Direction direction, Draft& draft);

private:
    /// The route that has each.
    std::map<std::pair<PortType, std::string>, std::string> names_;
    std::map<std::string, std::string> ids_;
};

/// One subject, or a list of them. Each has commas of its own.
std::vector<std::string> read_subjects(const Value& value);

}  // namespace s2s::bridge
