#include "fake/listener.hpp"
#include "served.hpp"
#include "wire/raw.hpp"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

namespace s2s {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;
using core::ResponseCode;
using fake::big_endian;
using testing::HasSubstr;
using testing::StartsWith;

constexpr std::size_t megabyte = 1U << 20U;

std::string packet_header(std::uint64_t size) {
    return big_endian(0, 4) + big_endian(size, 8);
}

std::string response(ResponseCode code) {
    std::string out;
    core::raw::append_response(out, code);
    return out;
}

const auto packet = packet_header(2) + "hi";
const auto push_request = big_endian(core::raw::request_push.size(), 2) + std::string{core::raw::request_push};

std::string opening(const std::string& port_id, std::int32_t version = 6) {
    std::string out;
    core::raw::append_opening(out, version, {.port_id = port_id, .terms = {.timeout = 1s}});
    core::raw::append_codec_request(out);
    return out;
}

/// A connection counts against the limit until the server has noticed its end, which may be after the next has come.
bool is_turned_away(std::string_view answer) {
    return answer.find("all the connections") != std::string_view::npos;
}

std::uint16_t port_of(const Served& served, Transport transport) {
    std::string address;
    EXPECT_TRUE(eventually([&] {
        try {
            address = served.client(transport).peers().at(0).address;
            return true;
        } catch (const Error& error) {
            if (!is_turned_away(error.what())) throw;
            return false;
        }
    }));
    return static_cast<std::uint16_t>(std::stoi(address.substr(address.rfind(':') + 1)));
}

/// Bytes written by hand.
class Call {
public:
    Call(std::uint16_t port, std::string_view bytes, in_addr_t from = INADDR_LOOPBACK) {
        sockaddr_in own{AF_INET, 0, {htonl(from)}, {}};
        if (bind(descriptor_, reinterpret_cast<sockaddr*>(&own), sizeof own) != 0) throw fake::Closed{};
        sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
        if (connect(descriptor_, reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) throw fake::Closed{};
        stream.write(bytes);
    }
    Call(const Call&) = delete;
    ~Call() { close(descriptor_); }

    /// All that the server says before it closes.
    std::string rest() {
        std::string all;
        try {
            while (true) all += stream.read(1);
        } catch (const fake::Closed&) {
            return all;
        }
    }

    std::string hang_up() {
        shutdown(descriptor_, SHUT_WR);
        return rest();
    }

private:
    int descriptor_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

public:
    fake::Stream stream{descriptor_};
};

std::string request(const std::string& method, const std::string& path, const std::string& body = {}) {
    return method + " " + path + " HTTP/1.1\r\nHost: localhost:1\r\nx-nifi-site-to-site-protocol-version: 1\r\n" +
           "Content-Length: " + std::to_string(body.size()) + "\r\n\r\n" + body;
}

class FaultyCaller : public testing::Test {
protected:
    void serve(const ServerOptions& options = {}) {
        served.emplace(options);
        raw = port_of(*served, Transport::raw);
        http = port_of(*served, Transport::http);
    }

    [[nodiscard]] std::string ask(const std::string& bytes) const { return Call{http, bytes}.hang_up(); }

    [[nodiscard]] std::string ask_until_let_in(const std::string& bytes, in_addr_t from = INADDR_LOOPBACK) const {
        std::string reply;
        EXPECT_TRUE(eventually([&] { return !is_turned_away(reply = Call(http, bytes, from).hang_up()); }));
        return reply;
    }

    [[nodiscard]] static std::string transactions_of(const std::string& port_id) {
        return "/nifi-api/data-transfer/input-ports/" + port_id + "/transactions";
    }

    [[nodiscard]] std::string new_transaction() const {
        const auto reply = ask_until_let_in(request("POST", transactions_of(served->in)));
        const auto start = reply.find("/nifi-api");
        return reply.substr(start, reply.find('\r', start) - start);
    }

    std::optional<Served> served;
    std::uint16_t raw = 0;
    std::uint16_t http = 0;
};

TEST_F(FaultyCaller, ARawPushCutAtAnyByteDeliversNothing) {
    serve();
    const auto whole = opening(served->in) + push_request + packet + response(ResponseCode::continue_transaction) +
                       packet + response(ResponseCode::finish_transaction) +
                       response(ResponseCode::confirm_transaction);
    for (std::size_t size = 0; size < whole.size(); ++size) Call{raw, whole.substr(0, size)}.hang_up();
    EXPECT_EQ(served->arrived().size(), 0U);
    EXPECT_THAT(Call(raw, whole).hang_up(), testing::EndsWith(response(ResponseCode::transaction_finished)));
    EXPECT_EQ(served->arrived().size(), 2U);
    EXPECT_EQ(std::ranges::count(served->log(), '\n'), 20);
}

TEST_F(FaultyCaller, AnHttpPushCutAtAnyByteCannotBeCommitted) {
    serve();
    const auto transaction = new_transaction();
    const auto commit = request("DELETE", transaction + "?responseCode=12");
    const auto whole = request("POST", transaction + "/flow-files", packet + packet);
    for (std::size_t size = 0; size < whole.size(); ++size) std::ignore = ask(whole.substr(0, size));
    for (std::size_t size = 0; size < packet.size(); ++size) {
        EXPECT_THAT(ask(request("POST", transaction + "/flow-files", packet.substr(0, size))),
                    StartsWith("HTTP/1.1 400"));
    }
    EXPECT_THAT(ask(commit), StartsWith("HTTP/1.1 404"));
    EXPECT_EQ(served->arrived().size(), 0U);

    EXPECT_THAT(ask(whole), StartsWith("HTTP/1.1 202"));
    EXPECT_THAT(ask(whole), StartsWith("HTTP/1.1 400"));
    EXPECT_THAT(ask(commit), HasSubstr(R"("flowFileSent":2)"));
    EXPECT_THAT(ask(commit), StartsWith("HTTP/1.1 404"));
    EXPECT_EQ(served->arrived().size(), 2U);
}

TEST_F(FaultyCaller, ACancelOrABadChecksumDeliversNothing) {
    serve();
    const auto cancel = response(ResponseCode::cancel_transaction);
    const auto data = packet + response(ResponseCode::finish_transaction);
    const auto good = push_request + data + response(ResponseCode::confirm_transaction);
    const auto cancels = push_request + cancel + push_request + packet + cancel + push_request + data + cancel;
    Call{raw, opening(served->in) + cancels + good}.hang_up();
    EXPECT_EQ(served->arrived().size(), 1U);

    Call{raw, opening(served->in) + push_request + data + response(ResponseCode::bad_checksum) + good}.hang_up();
    for (const auto* code : {"?responseCode=15", "?responseCode=19"}) {
        const auto transaction = new_transaction();
        const auto replies =
            ask(request("POST", transaction + "/flow-files", packet) + request("DELETE", transaction + code) +
                request("DELETE", transaction + "?responseCode=12"));
        EXPECT_THAT(replies, testing::ContainsRegex("HTTP/1.1 202.*HTTP/1.1 200.*HTTP/1.1 404"));
    }
    EXPECT_EQ(served->arrived().size(), 1U);
}

TEST_F(FaultyCaller, ATransactionWorksOnlyOnItsPort) {
    serve();
    const auto transaction = new_transaction();
    const auto elsewhere = transactions_of(served->other) + transaction.substr(transaction.rfind('/'));
    EXPECT_THAT(ask(request("POST", transaction + "/flow-files", packet)), StartsWith("HTTP/1.1 202"));
    for (const auto& wrong :
         {elsewhere, transactions_of(served->in) + "/" + served->in, transactions_of(served->out)}) {
        EXPECT_THAT(ask(request("DELETE", wrong + "?responseCode=12")), StartsWith("HTTP/1.1 404"));
        EXPECT_THAT(ask(request("POST", wrong + "/flow-files", packet)), StartsWith("HTTP/1.1 404"));
    }
    EXPECT_EQ(served->arrived().size(), 0U);
}

TEST_F(FaultyCaller, ALengthPastALimitIsRefusedBeforeItsBytesCome) {
    serve();
    for (const auto& lie : {packet_header(UINT64_MAX), packet_header(INT64_MAX), big_endian(25'001, 4),
                            big_endian(1, 4) + big_endian(INT32_MAX, 4)}) {
        EXPECT_THAT(Call(raw, opening(served->in).append(push_request).append(lie)).rest(), HasSubstr("RC\xFA"));
        const auto whole = request("POST", new_transaction() + "/flow-files", lie + "?");
        EXPECT_THAT(Call(http, whole.substr(0, whole.size() - 1)).rest(), HasSubstr(R"("responseCode":250)"));
    }
    EXPECT_THAT(Call(http, "GET /" + std::string(9000, 'a')).rest(), StartsWith("HTTP/1.1 400"));
    EXPECT_THAT(Call(raw, opening(served->in) + "\xFF\xFF" + std::string(9000, 'a')).rest(), HasSubstr("over 8 KB"));
}

TEST_F(FaultyCaller, AHandshakeIsAnsweredAsNiFiWould) {
    serve();
    EXPECT_EQ(Call(raw, opening(served->in, 5)).hang_up(), "\x14RC\x01\x14");
    EXPECT_THAT(Call(raw, opening(served->in, 7)).hang_up(), StartsWith("\x15\0\0\0\x06"s));
    EXPECT_THAT(Call(raw, opening(served->in, 4)).rest(), StartsWith("\xFF"));
    EXPECT_EQ(Call(raw, opening("nothing")).rest(), "\x14RC\xC8");
    EXPECT_EQ(Call(raw, request("GET", "/")).rest(), "");
    EXPECT_THAT(served->log(), HasSubstr("not of raw_bind"));

    // MiNiFi C++ names its port even when it only wants peers.
    served->server.set_state(PortType::input, "in", PortState::full);
    auto for_peers = opening(served->in);
    core::raw::append_utf(for_peers, core::raw::request_peers);
    EXPECT_THAT(Call(raw, for_peers).hang_up(), testing::AllOf(StartsWith("\x14RC\xCA"), HasSubstr("127.0.0.1")));
}

TEST_F(FaultyCaller, WhatMiNiFiSendsOverHttpIsUnderstood) {
    serve();
    const auto chunked = [](const std::string& path, const std::string& chunks) {
        return "POST " + path + " HTTP/1.1\r\nHost: x\r\nX-NiFi-Site-To-Site-Protocol-Version: 1\r\n" +
               "Transfer-Encoding: chunked\r\nExpect: 100-continue\r\n\r\n" + chunks + "0\r\n\r\n";
    };
    EXPECT_THAT(ask(chunked(transactions_of(served->in), "")), testing::ContainsRegex("^HTTP/1.1 100.*HTTP/1.1 201"));
    const auto transaction = new_transaction();
    EXPECT_THAT(ask(chunked(transaction + "/flow-files", "e\r\n" + packet + "\r\n")), HasSubstr("HTTP/1.1 202"));
    // It takes any 5xx for a commit.
    served->behave(Served::Manner::drop);
    EXPECT_THAT(ask(request("DELETE", transaction + "?responseCode=12&checksum=1")), StartsWith("HTTP/1.1 409"));
}

TEST_F(FaultyCaller, SilentAndTricklingCallersAreClosed) {
    serve({.timeout = 500ms});
    const auto begun = opening(served->in) + push_request + packet_header(1000);
    Call trickling{raw, begun};
    const std::jthread trickle{[&](const std::stop_token& stop) {
        try {
            for (; !stop.stop_requested(); std::this_thread::sleep_for(50ms)) trickling.stream.write("a");
        } catch (const fake::Closed&) {  // NOLINT(bugprone-empty-catch)
        }
    }};
    EXPECT_THAT(trickling.rest(), HasSubstr("RC\xFA"));
    EXPECT_THAT(Call(raw, begun).rest(), HasSubstr("RC\xFA"));
    EXPECT_THAT(Call(http, "GET /nifi-api").rest(), StartsWith("HTTP/1.1 400"));
    for (const auto port : {raw, http}) EXPECT_EQ(Call(port, "").rest(), "");
    EXPECT_THAT(served->log(), HasSubstr("silent or slow"));
}

TEST_F(FaultyCaller, OneWhoHoldsTheMemoryAndStallsLosesIt) {
    const auto large = packet_header(2 * megabyte) + noise(2 * megabyte);
    const std::vector<FlowFile> wanted{{{}, noise(megabyte / 2)}};
    for (const auto* port : {"in", "other"}) {
        serve({.timeout = 12s, .memory = megabyte});
        Call hog{raw, opening(served->in) + push_request + large.substr(0, large.size() - 1)};
        served->client(Transport::raw).send(port, wanted);
        EXPECT_THAT(hog.rest(), testing::EndsWith("RC\xCA"));
        EXPECT_EQ(served->arrived(), wanted);
    }
}

TEST_F(FaultyCaller, OneWhoEndsNoTransactionLeavesRoomForOthers) {
    serve({.limits = {.connections = 10}});
    const auto push = [&] { return request("POST", new_transaction() + "/flow-files", packet); };
    for (int held = 0; held < 9; ++held) EXPECT_THAT(ask_until_let_in(push()), StartsWith("HTTP/1.1 202"));
    EXPECT_THAT(ask_until_let_in(push()), StartsWith("HTTP/1.1 503"));
    EXPECT_THAT(ask_until_let_in(push(), INADDR_LOOPBACK + 1), StartsWith("HTTP/1.1 202"));
}

TEST_F(FaultyCaller, ConnectionsAndHeldTransactionsPastTheLimitAreToldFull) {
    serve({.limits = {.connections = 2}});
    const auto push = [&] { return ask_until_let_in(request("POST", new_transaction() + "/flow-files", packet)); };
    EXPECT_THAT(push(), StartsWith("HTTP/1.1 202"));
    EXPECT_THAT(push(), StartsWith("HTTP/1.1 202"));
    EXPECT_THAT(push(), StartsWith("HTTP/1.1 503"));
    {
        const Call first{raw, ""};
        const Call second{raw, ""};
        EXPECT_EQ(Call(raw, opening(served->in)).rest(), "\x14RC\xCA");
        EXPECT_THAT(ask(request("GET", "/nifi-api/site-to-site")), HasSubstr(R"("responseCode":202)"));
    }
    EXPECT_TRUE(eventually([&] { return ask(request("GET", "/nifi-api/site-to-site")).starts_with("HTTP/1.1 200"); }));
    EXPECT_THAT(served->log(), HasSubstr("limits.connections"));
}

}  // namespace
}  // namespace s2s
