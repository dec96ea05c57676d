#include "run/links.hpp"

#include "run/log.hpp"

#include <s2s/core/diagnosis.hpp>
#include <s2s/stream/time_text.hpp>

namespace s2s::bridge {
namespace {

void note_certificate(const std::string& kind, const std::string& name, const TlsOptions& tls, Links& links) {
    const auto own = core::own_certificate(tls);
    const auto expires = own ? stream::parse_time(own->not_after) : std::nullopt;
    if (!expires) return;
    links.certificates.push_back(
        {name.empty() ? kind : kind + "/" + name, std::chrono::floor<stream::Duration>(*expires)});
}

TlsOptions tls_of(const kafka::ClusterOptions& cluster) {
    TlsOptions tls;
    for (const auto& [name, value] : cluster.properties) {
        if (name == "ssl.certificate.location") tls.cert = value;
        if (name == "ssl.key.location") tls.key = value;
        if (name == "ssl.key.password") tls.key_password = value;
        if (name == "ssl.keystore.location") tls.keystore = value;
        if (name == "ssl.keystore.password") tls.keystore_password = value;
    }
    return tls;
}

template <class Link, class Make>
bool take_or_make(std::size_t digest, std::map<std::size_t, std::shared_ptr<Link>>& links,
                  const std::map<std::size_t, std::shared_ptr<Link>>& before, Make make) {
    if (links.contains(digest)) return false;
    links[digest] = before.contains(digest) ? before.at(digest) : make();
    return true;
}

}  // namespace

NiFiLink::NiFiLink(const Context& context, const NiFiCluster& cluster)
    : site_{core::open_site(context, cluster.client)} {}

void NiFiLink::count_peers() const {
    site_->peers([peers = peers_](Result<std::vector<Peer>> listed) { *peers = listed ? listed.value().size() : 0; },
                 asking_.get_token());
}

KafkaLink::KafkaLink(const kafka::ClusterOptions& options)
    : cluster{options, make_log()}, lookout{options, make_log()} {}

Links Links::open(const Config& config, const Context& context, const Links& before) {
    Links links;
    if (config.server) note_certificate("server", "", config.server->tls, links);
    for (const auto& route : config.routes) {
        const auto& kafka = config.kafka[route.kafka];
        if (take_or_make(kafka.digest, links.kafka, before.kafka, [&] { return std::make_shared<KafkaLink>(kafka); })) {
            try {
                note_certificate("kafka", kafka.name, tls_of(kafka), links);
            } catch (const Error&) {  // NOLINT(bugprone-empty-catch): librdkafka takes keys from more places than files
            }
        }
        if (route.listen) continue;
        const auto& nifi = config.nifi[route.nifi];
        const auto connect = [&] { return std::make_shared<NiFiLink>(context, nifi); };
        if (take_or_make(nifi.digest, links.nifi, before.nifi, connect)) {
            note_certificate("nifi", nifi.name, nifi.client.tls, links);
        }
    }
    return links;
}

}  // namespace s2s::bridge
