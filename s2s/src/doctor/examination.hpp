#pragma once

#include <s2s/core/diagnosis.hpp>

#include "client/site_state.hpp"

namespace s2s::core {

/// One walk from the URLs to the ports, on the I/O thread, by the same code that would move the data.
class Examination {
public:
    static Task<std::vector<Finding>> run(SiteState& site, std::vector<WantedPort> wanted);

private:
    using Level = Finding::Level;

    explicit Examination(SiteState& site) noexcept : site_{site}, directory_{site.router.directory()} {}

    Task<void> walk(const std::vector<WantedPort>& wanted);
    Task<bool> check_urls();
    Task<bool> check_way_to(Endpoint endpoint);
    void check_expiry(const std::string& check, const std::string& whose, const Certificate& certificate);
    Task<bool> check_site();
    Task<Nodes> check_transport();
    Task<Nodes> check_peers(Nodes nodes);
    Task<void> greet(Target target);
    Task<void> check_ports(const std::vector<WantedPort>& wanted, Nodes nodes);
    Task<void> check_port(Port port, Nodes nodes, Level if_refused);
    Task<void> check_queues_into(Port port);

    void ok(std::string check, std::string message);
    void add(Level level, std::string check, const Error& error);

    /// For faults that turn out to have a way round.
    void soften_from(std::size_t first);

    SiteState& site_;
    Directory& directory_;
    std::vector<Finding> findings_;
};

}  // namespace s2s::core
