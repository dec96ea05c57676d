// As hello.cpp, in a coroutine on the program's own Boost.Asio event loop.

#include <s2s/asio.hpp>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/use_awaitable.hpp>

#include <chrono>
#include <iostream>

namespace asio = boost::asio;

asio::awaitable<void> greet(s2s::Client nifi, std::string input_port, std::string output_port) {
    const auto executor = co_await asio::this_coro::executor;

    // Values are named before the co_await, because g++ 12 destroys some temporaries inside one twice.
    s2s::Batch greeting{{.attributes = {{"filename", "hello.txt"}}, .content = "Hello from Asio"}};
    co_await s2s::async_send(executor, nifi, input_port, std::move(greeting), asio::use_awaitable);

    const s2s::ReceiveOptions options{.wait = std::chrono::seconds{10}};
    auto batch = co_await s2s::async_receive(executor, nifi, output_port, options, asio::use_awaitable);
    for (const auto& flow_file : batch) {
        std::cout << flow_file.attribute("filename").value_or("") << ": " << flow_file.content << '\n';
    }
    if (std::cout.flush()) co_await s2s::async_commit(executor, batch, asio::use_awaitable);
}

int main(int argc, char** argv) try {
    if (argc != 4) {
        std::cerr << "usage: event_loop URL INPUT_PORT OUTPUT_PORT\n";
        return 2;
    }
    asio::io_context loop;
    asio::co_spawn(loop, greet(s2s::Client{{.url = argv[1]}}, argv[2], argv[3]), [](const std::exception_ptr& error) {
        if (error) std::rethrow_exception(error);
    });
    loop.run();
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
