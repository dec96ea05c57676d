// Follows three orders through the built bridge, between stand-ins for NiFi and Kafka.

#include "bridge_process.hpp"
#include "mock_kafka.hpp"

#include <s2s/memory_server.hpp>

#include <csignal>
#include <iostream>
#include <map>

namespace {

s2s::FlowFile order(const std::string& id, const std::string& region, const std::string& item) {
    return {{{"order.id", id}, {"region", region}}, R"({"item": ")" + item + "\"}"};
}

template <class Labels>
void show(const std::string& content, const Labels& labels) {
    std::cout << "  " << content << '\n';
    for (const auto& [name, value] : std::map<std::string, std::string>{labels.begin(), labels.end()}) {
        std::cout << "      " << name << ": " << value << '\n';
    }
}

void follow_orders() {
    s2s::MemoryServer nifi{{"To Kafka", "From Kafka"}};
    const s2s::test::MockKafka kafka{"orders"};
    std::cout << "Our own server stands in for NiFi, and librdkafka's built-in cluster for Kafka.\n"
                 "The bridge is the real one. `make demo-real` runs it between the real servers.\n";

    const auto config = "nifi: {url: \"" + nifi.url() + "\"}\nkafka: {brokers: \"" + kafka.options().brokers + R"("}
routes:
  to-kafka:
    from: {port: To Kafka}
    to: {topic: orders, key: "${order.id}"}
  to-nifi:
    from: {topic: orders}
    to: {port: From Kafka}
)";
    std::cout << "\nRunning s2s-bridge with this file:\n\n" << config;
    s2s::test::BridgeProcess bridge{config};

    const s2s::Batch orders{order("1001", "eu", "green tea"), order("1002", "us", "coffee"),
                            order("1003", "eu", "cocoa")};
    std::cout << "\n1. " << orders.size() << " FlowFiles queue at the output port \"To Kafka\".\n" << std::flush;
    nifi.put("To Kafka", orders);
    bridge.wait_until([&] { return nifi.queued("From Kafka") >= orders.size(); }, "the orders to come back");

    std::cout << "\n2. The bridge has written them to the topic orders, with their attributes as headers:\n";
    for (const auto& message : kafka.messages()) show("key " + message.key + ": " + message.value, message.headers);

    std::cout << "\n3. And it has read them back into the input port \"From Kafka\", with these attributes:\n";
    for (const auto& flow_file : nifi.take("From Kafka")) show(flow_file.content, flow_file.attributes);
    if (bridge.end(SIGTERM) != 0) throw std::runtime_error{"The bridge did not stop cleanly:\n" + bridge.log()};
}

}  // namespace

int main() try {
    follow_orders();
    std::cout << "\nThe bridge and the stand-ins have ended, and left nothing behind.\n";
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
