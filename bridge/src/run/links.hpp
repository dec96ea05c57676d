#pragma once

#include "admin/status.hpp"

#include <s2s/core/host.hpp>
#include <s2s/kafka/cluster.hpp>
#include <s2s/kafka/lookout.hpp>

#include <atomic>
#include <map>

// What routes share of the servers. Each lasts through reloads for as long as its settings do.

namespace s2s::bridge {

class NiFiLink {
public:
    NiFiLink(const Context& context, const NiFiCluster& cluster);
    NiFiLink(const NiFiLink&) = delete;
    NiFiLink& operator=(const NiFiLink&) = delete;
    ~NiFiLink() { asking_.request_stop(); }

    [[nodiscard]] const std::shared_ptr<core::Site>& site() const noexcept { return site_; }

    /// Asks NiFi, and does not wait.
    void count_peers() const;
    [[nodiscard]] std::size_t peers() const noexcept { return *peers_; }

private:
    std::shared_ptr<core::Site> site_;
    std::shared_ptr<std::atomic<std::size_t>> peers_ = std::make_shared<std::atomic<std::size_t>>();
    std::stop_source asking_;
};

struct KafkaLink {
    explicit KafkaLink(const kafka::ClusterOptions& options);

    kafka::Cluster cluster;
    kafka::Lookout lookout;
};

/// Those that one config's routes use, by the digests of their settings. To destroy the last copy of one can block.
struct Links {
    /// Takes over what is unchanged. It does not connect or listen, and throws `Error` for settings that cannot work.
    static Links open(const Config& config, const Context& context, const Links& before);

    std::map<std::size_t, std::shared_ptr<NiFiLink>> nifi;
    std::map<std::size_t, std::shared_ptr<KafkaLink>> kafka;
    std::vector<CertificateStatus> certificates;
};

}  // namespace s2s::bridge
