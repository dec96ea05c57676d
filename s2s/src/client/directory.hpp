#pragma once

#include "async/io_thread.hpp"
#include "client/addressing.hpp"
#include "client/node.hpp"
#include "http/agent.hpp"

namespace s2s::core {

/// What is known of a site: its ports, and its nodes on each transport. Only the first question waits for NiFi.
/// Later ones renew old answers in the background, from any node, and the old ones serve for as long as that fails.
class Directory {
public:
    Directory(std::shared_ptr<Agent> agent, Log log);

    /// This or `find_port` must come before anything else.
    Task<void> describe(bool afresh = false);
    Task<Nodes> nodes(Transport transport, bool afresh = false);

    /// By id or by name. A miss asks NiFi again, and its error lists what there is.
    Task<Port> find_port(std::string name, PortType type, bool afresh = false);

    [[nodiscard]] const Addressing& addressing() const noexcept { return addressing_; }

    [[nodiscard]] const SiteDescription& known_description() const { return description_.value(); }
    [[nodiscard]] const Nodes& known_nodes(Transport transport) const noexcept;

    /// Something failed that a change in NiFi could explain.
    void doubt() noexcept;

private:
    struct Freshness {
        /// Whether it is time to ask again. A true answer counts as asking.
        bool due(Duration lifetime) noexcept;

        Time asked;
        bool doubted = false;
        SharedWork asking;
    };

    struct Roster {
        Nodes nodes;
        bool is_cluster = false;
        Freshness freshness;
    };

    struct Answer {
        Endpoint from;
        std::vector<ListedPeer> peers;
    };

    Task<void> fetch_description();
    Task<void> fetch_nodes(Transport transport);
    Task<std::vector<ListedPeer>> ask_for_peers(Transport transport, Endpoint endpoint);
    Task<std::vector<Endpoint>> whom_to_ask(Transport transport);
    [[nodiscard]] std::vector<Endpoint> http_endpoints() const;
    void adopt(Transport transport, const Answer& answer);
    void adopt_urls(Transport transport);
    std::shared_ptr<Node> node_for(Transport transport, const ListedPeer& peer);
    Roster& roster_of(Transport transport) noexcept { return transport == Transport::raw ? raw_ : http_; }

    std::shared_ptr<Agent> agent_;
    const ClientOptions& options_;
    Log log_;
    Addressing addressing_;
    std::optional<SiteDescription> description_;
    std::optional<Endpoint> last_to_answer_;
    Freshness description_freshness_;
    Roster http_;
    Roster raw_;
};

}  // namespace s2s::core
