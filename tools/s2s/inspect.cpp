// The commands that move no data.

#include "commands.hpp"
#include "io/output.hpp"

#include <s2s/client.hpp>
#include <s2s/core/diagnosis.hpp>
#include <s2s/core/text.hpp>

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include <algorithm>

namespace s2s::cli {
namespace {

namespace json = boost::json;
using Row = std::vector<std::string>;

/// The last column is not padded, so it is the place for text of any width.
std::string table(const std::vector<Row>& rows) {
    std::vector<std::size_t> widths(rows.front().size());
    for (const auto& row : rows) {
        std::ranges::transform(row, widths, widths.begin(),
                               [](const std::string& cell, std::size_t width) { return std::max(cell.size(), width); });
    }
    std::string text;
    for (const auto& row : rows) {
        for (std::size_t column = 0; column + 1 < row.size(); ++column) {
            text += core::printable(row[column]) + std::string(widths[column] - row[column].size() + 2, ' ');
        }
        text += core::printable(row.back(), std::string::npos) + '\n';
    }
    return text;
}

void print_either(const Session& session, const json::array& list, const std::string& text) {
    print(session.console.json() ? json::serialize(list) + '\n' : text);
}

std::string_view name_of(core::Finding::Level level) {
    using Level = core::Finding::Level;
    return level == Level::ok ? "ok" : level == Level::warning ? "warning" : "failed";
}

std::string describe(const core::Certificate& certificate) {
    std::string names;
    for (const auto& name : certificate.names) names += (names.empty() ? "" : ", ") + name;
    return table({{"Subject", certificate.subject},
                  {"Issuer", certificate.issuer},
                  {"Names", names.empty() ? "none" : names},
                  {certificate.days_left < 0 ? "EXPIRED" : "Expires", certificate.not_after},
                  {"SHA-256", certificate.sha256}});
}

}  // namespace

ExitStatus list_ports(const Session& session) {
    json::array list;
    std::vector<Row> rows{{"TYPE", "STATE", "ID", "NAME"}};
    for (const auto& port : Client{session.context, session.options}.ports()) {
        const char* type = port.type == PortType::input ? "input" : "output";
        list.emplace_back(json::object{{"name", port.name}, {"id", port.id}, {"type", type}, {"state", port.state}});
        rows.push_back({type, port.state, port.id, port.name});
    }
    print_either(session, list, table(rows));
    if (list.empty()) {
        session.console.log(LogLevel::warning, "NiFi lists no port that this client may use. s2s doctor says why.");
    }
    return ExitStatus::done;
}

ExitStatus list_peers(const Session& session) {
    json::array list;
    std::vector<Row> rows{{"ADVERTISED", "ADDRESS", "TRANSPORT", "TLS", "QUEUED"}};
    for (const auto& peer : Client{session.context, session.options}.peers()) {
        const std::string transport{to_string(peer.transport)};
        list.emplace_back(json::object{{"advertised", as_utf8(peer.advertised)},
                                       {"address", as_utf8(peer.address)},
                                       {"transport", transport},
                                       {"secure", peer.secure},
                                       {"queued", peer.queued}});
        rows.push_back(
            {peer.advertised, peer.address, transport, peer.secure ? "yes" : "no", std::to_string(peer.queued)});
    }
    print_either(session, list, table(rows));
    return ExitStatus::done;
}

ExitStatus doctor(const Session& session, const std::vector<std::string>& ports) {
    std::vector<core::WantedPort> wanted;
    wanted.reserve(ports.size());
    for (const auto& port : ports) wanted.push_back({port, std::nullopt});
    const auto findings = core::diagnose(session.context, session.options, wanted);

    json::array list;
    for (const auto& finding : findings) {
        json::object entry{
            {"level", name_of(finding.level)}, {"check", finding.check}, {"message", as_utf8(finding.message)}};
        if (finding.code) entry["code"] = to_string(*finding.code);
        list.emplace_back(std::move(entry));
    }
    print_either(session, list, core::format_findings(findings));
    const auto failures = std::ranges::count(findings, core::Finding::Level::failed, &core::Finding::level);
    return failures == 0 ? ExitStatus::done : ExitStatus::failure;
}

ExitStatus show_certificates(const Session& session) {
    json::array list;
    std::string pem;
    std::string description;
    for (const auto& certificate : core::fetch_certificates(session.context, session.options)) {
        json::array names;
        for (const auto& name : certificate.names) names.emplace_back(as_utf8(name));
        list.emplace_back(json::object{{"subject", as_utf8(certificate.subject)},
                                       {"issuer", as_utf8(certificate.issuer)},
                                       {"names", names},
                                       {"not_after", certificate.not_after},
                                       {"sha256", certificate.sha256},
                                       {"pem", certificate.pem}});
        pem += certificate.pem;
        description += describe(certificate) + '\n';
    }
    print_either(session, list, pem);
    if (!session.console.json()) {
        session.console.write_line(description + "Nothing has verified this. Compare the fingerprints with those of " +
                                   "NiFi's keystore (keytool -list), then give the file to --tls-ca.");
    }
    return ExitStatus::done;
}

}  // namespace s2s::cli
