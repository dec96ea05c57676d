#include "commands.hpp"
#include "connection.hpp"
#include "interrupt.hpp"
#include "io/output.hpp"

#include <s2s/core/host.hpp>
#include <s2s/core/text.hpp>
#include <s2s/memory_server.hpp>

#include <boost/json.hpp>

#include <latch>

namespace s2s::cli {
namespace {

ServerOptions checked(ServerOptions options) {
    // Java clients use RAW unless they are told otherwise.
    const bool raw_is_ours = options.raw_bind.empty();
    if (raw_is_ours) options.raw_bind = options.bind.substr(0, options.bind.rfind(':')) + ":0";
    auto faults = core::find_faults(options);
    if (raw_is_ours) std::erase_if(faults, [](const auto& fault) { return fault.setting == "raw_bind"; });
    for (auto& fault : faults) fault.setting = flag_for(fault.setting);
    core::throw_if_any(faults);
    return options;
}

std::string describe(const MemoryServer& server, const std::vector<std::string>& queues, bool json) {
    std::string text = "Serving at " + server.url() + ". All data is lost when this ends.\n";
    boost::json::array ports;
    for (const auto& name : queues) {
        for (const auto type : {PortType::input, PortType::output}) {
            const auto id = core::port_id({name}, type);
            const std::string kind = type == PortType::input ? "input" : "output";
            text.append("  ").append(id).append("  ").append(kind).append(8 - kind.size(), ' ');
            text.append(core::printable(name)).append("\n");
            ports.push_back({{"id", id}, {"name", name}, {"type", kind}});
        }
    }
    return json ? serialize(boost::json::object{{"url", server.url()}, {"ports", ports}}) + '\n' : text;
}

}  // namespace

ExitStatus serve(const Context& context, Console& console, const ServeRequest& request) {
    const Interrupt interrupt;
    core::allow_many_connections();
    const MemoryServer server{context, request.queues, checked(request.options)};
    print(describe(server, request.queues, console.json()));

    std::latch stopped{1};
    const std::stop_callback on_stop{interrupt.stop_token(), [&] { stopped.count_down(); }};
    stopped.wait();
    for (const auto& name : request.queues) {
        if (const auto left = server.queued(name); left > 0) {
            console.log(LogLevel::warning,
                        count_of_flow_files(left) + " in " + core::in_quotes(name) + " went unread.");
        }
    }
    return ExitStatus::done;
}

}  // namespace s2s::cli
