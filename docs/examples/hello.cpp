// Sends a FlowFile to an input port, then prints a batch from an output port.

#include <s2s/client.hpp>

#include <chrono>
#include <iostream>

int main(int argc, char** argv) try {
    if (argc != 4) {
        std::cerr << "usage: hello URL INPUT_PORT OUTPUT_PORT\n";
        return 2;
    }
    const s2s::Client nifi{{.url = argv[1]}};
    nifi.send(argv[2], {{.attributes = {{"filename", "hello.txt"}}, .content = "Hello from C++"}});

    auto batch = nifi.receive(argv[3], {.wait = std::chrono::seconds{10}});
    for (const auto& flow_file : batch) {
        std::cout << flow_file.attribute("filename").value_or("") << ": " << flow_file.content << '\n';
    }
    // Leaving without a commit gives the FlowFiles back to NiFi.
    if (!std::cout.flush()) return 1;
    batch.commit();
} catch (const s2s::Error& error) {
    std::cerr << error.what() << " [" << to_string(error.code()) << "]\n";
    return 1;
}
