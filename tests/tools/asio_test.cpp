#include <s2s/asio.hpp>

#include "loopback_port.hpp"

#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/bind_executor.hpp>
#include <boost/asio/cancellation_signal.hpp>
#include <boost/asio/deferred.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/use_future.hpp>

#include <gtest/gtest.h>

#include <thread>

namespace s2s {
namespace {

namespace asio = boost::asio;

std::string_view code_of(const std::exception_ptr& failure) {
    try {
        if (failure) std::rethrow_exception(failure);
        return "none";
    } catch (const Error& error) {
        return to_string(error.code());
    }
}

class Asio : public testing::Test {
protected:
    auto recording_handler() {
        return [this](const std::exception_ptr& failure, auto&&...) {
            code = code_of(failure);
            thread = std::this_thread::get_id();
        };
    }

    LoopbackPort refusing{LoopbackPort::Kind::refusing};
    asio::io_context loop;
    std::string_view code = "not called";
    std::thread::id thread;
};

TEST_F(Asio, TheLoopRunsUntilTheHandlerHasRunOnIt) {
    const Client client{{.url = refusing.url()}};
    async_send(loop.get_executor(), client, "in", {{.content = "a"}}, recording_handler());
    EXPECT_EQ(code, "not called");
    loop.run();
    EXPECT_EQ(code, "unreachable");
    EXPECT_EQ(thread, std::this_thread::get_id());
}

TEST_F(Asio, TheHandlersOwnExecutorWins) {
    const Client client{{.url = refusing.url()}};
    asio::io_context own;
    async_receive(loop.get_executor(), client, "out", {}, asio::bind_executor(own, recording_handler()));
    own.run();
    EXPECT_EQ(code, "unreachable");
}

TEST_F(Asio, ADeferredOperationOwnsItsArguments) {
    auto operation = async_send(loop.get_executor(), Client{{.url = refusing.url()}}, std::string(100, 'p'),
                                {{.content = "a"}}, asio::deferred);
    auto sent = std::move(operation)(asio::use_future);
    EXPECT_THROW(sent.get(), Error);
}

TEST_F(Asio, TerminalCancellationEndsAWait) {
    LoopbackPort silent{LoopbackPort::Kind::silent};
    const Client client{{.url = silent.url()}};
    asio::cancellation_signal signal;
    async_receive(loop.get_executor(), client, "out", {},
                  asio::bind_cancellation_slot(signal.slot(), recording_handler()));
    silent.wait_for_connection();
    signal.emit(asio::cancellation_type::terminal);
    loop.run();
    EXPECT_EQ(code, "cancelled");
    EXPECT_FALSE(signal.slot().has_handler());
}

TEST_F(Asio, CommittingWhatWasNotReceivedFailsOnTheLoopAndNotInsideTheCall) {
    ReceivedBatch empty;
    async_commit(loop.get_executor(), empty, recording_handler());
    EXPECT_EQ(code, "not called");
    loop.run();
    EXPECT_EQ(code, "misuse");
}

}  // namespace
}  // namespace s2s
