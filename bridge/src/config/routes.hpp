#pragma once

#include "config/own_ports.hpp"

#include <set>

namespace s2s::bridge {

/// What the routes turned out to use, even those with faults.
struct Needs {
    bool nifi = false;
    bool server = false;
};

/// Reads routes into `draft.config`, which already has its name and its clusters.
class RouteReader {
public:
    /// What the routes so far have taken for themselves.
    struct Claims {
        /// A route's name, by the cluster's address and the port or group that it reads.
        using Readers = std::map<std::pair<std::string, std::string>, std::string>;

        std::set<std::string> names{};
        Readers ports{};
        Readers groups{};
        OwnPorts own_ports{};
        Needs needs{};
    };

    RouteReader(Draft& draft, const Value* defaults);

    /// False if it is empty.
    bool read_all(const Value& routes);

    [[nodiscard]] Needs needs() const noexcept { return claims_.needs; }
    [[nodiscard]] const Claims& claims() const noexcept { return claims_; }
    void restore(Claims claims) { claims_ = std::move(claims); }

private:
    void read(const Value& route);
    bool find_clusters(const Section& section, Direction direction);
    void apply(const Section& section, Direction direction);
    void check_allow(const Section& section) const;
    void claim_port(const Value& port);
    void claim_group(const Value& place);

    Draft& draft_;
    std::vector<Section::Setting> defaults_;
    Claims claims_;
};

}  // namespace s2s::bridge
