#include <s2s/s2s.h>
#include <s2s/context.hpp>
#include <s2s/error.hpp>

#include "loopback_port.hpp"

#include <gmock/gmock.h>

#include <array>
#include <map>
#include <memory>
#include <thread>

namespace s2s {
namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using ClientHandle = std::unique_ptr<s2s_client, decltype(&s2s_client_free)>;

/// Frees the error.
std::string told(s2s_error* error) {
    auto text = std::string{s2s_error_message(error)} + " [" + s2s_error_name(error) + "]";
    s2s_error_free(error);
    return text;
}

ClientHandle client_of(const LoopbackPort& port) {
    const s2s_setting url{"url", port.url().c_str()};
    s2s_client* client = nullptr;
    EXPECT_EQ(told(s2s_client_new(&url, 1, nullptr, nullptr, &client)), " [ok]");
    return {client, s2s_client_free};
}

const s2s_flow_file greeting{nullptr, 0, {"hi", 2}};

TEST(CApi, HasEveryCodeUnderItsNumber) {
    const std::map<s2s_code, std::string_view> names{{S2S_BAD_CONFIG, "bad_config"},
                                                     {S2S_BAD_RECORD, "bad_record"},
                                                     {S2S_MISSING_VALUE, "missing_value"},
                                                     {S2S_TOO_LARGE, "too_large"},
                                                     {S2S_MISUSE, "misuse"},
                                                     {S2S_CANCELLED, "cancelled"},
                                                     {S2S_IO_ERROR, "io_error"},
                                                     {S2S_UNREACHABLE, "unreachable"},
                                                     {S2S_TIMEOUT, "timeout"},
                                                     {S2S_CONNECTION_LOST, "connection_lost"},
                                                     {S2S_PROTOCOL_ERROR, "protocol_error"},
                                                     {S2S_CHECKSUM_MISMATCH, "checksum_mismatch"},
                                                     {S2S_SERVER_ERROR, "server_error"},
                                                     {S2S_TLS_ERROR, "tls_error"},
                                                     {S2S_LOGIN_FAILED, "login_failed"},
                                                     {S2S_FORBIDDEN, "forbidden"},
                                                     {S2S_UNKNOWN_PORT, "unknown_port"},
                                                     {S2S_PORT_STOPPED, "port_stopped"},
                                                     {S2S_DESTINATION_FULL, "destination_full"},
                                                     {S2S_UNKNOWN_TOPIC, "unknown_topic"}};
    for (const auto& [code, name] : names) EXPECT_EQ(to_string(static_cast<ErrorCode>(code)), name);
    EXPECT_EQ(to_string(static_cast<ErrorCode>(names.size() + 1)), "unknown") << "s2s.h lacks a new code";
    EXPECT_EQ(s2s_version(), version());
}

TEST(CApi, NamesEveryBadSetting) {
    const std::array<s2s_setting, 3> settings{{{"url", "http://localhost"}, {"tls.cs", "a"}, {"timeout", "soon"}}};
    EXPECT_EQ(told(s2s_settings_check(settings.data(), 1)), " [ok]");
    EXPECT_THAT(told(s2s_settings_check(settings.data(), 3)),
                AllOf(HasSubstr("Did you mean tls.ca?"), HasSubstr("\ntimeout: "), EndsWith("[bad_config]")));

    const std::array<s2s_setting, 2> no_user{{{"url", "https://localhost"}, {"password", "hunter2"}}};
    EXPECT_THAT(told(s2s_settings_check(no_user.data(), 2)),
                AllOf(HasSubstr("needs a user"), Not(HasSubstr("hunter2"))));
}

TEST(CApi, OnlyAClientReadsFiles) {
    const std::array<s2s_setting, 2> settings{{{"url", "https://localhost"}, {"tls.ca", "/nonexistent/ca.pem"}}};
    EXPECT_EQ(told(s2s_settings_check(settings.data(), 2)), " [ok]");
    int stale = 0;
    auto* client = reinterpret_cast<s2s_client*>(&stale);
    EXPECT_THAT(told(s2s_client_new(settings.data(), 2, nullptr, nullptr, &client)), HasSubstr("/nonexistent/ca.pem"));
    EXPECT_EQ(client, nullptr);
}

TEST(CApi, AnErrorSaysWhetherToTryAgain) {
    const LoopbackPort port{LoopbackPort::Kind::refusing};
    auto* error = s2s_send(client_of(port).get(), "in", &greeting, 1, nullptr);
    EXPECT_EQ(s2s_error_code(error), S2S_UNREACHABLE);
    EXPECT_TRUE(s2s_error_is_transient(error));
    EXPECT_FALSE(s2s_error_is_outcome_unknown(error));
    s2s_error_free(error);
}

TEST(CApi, NullIsMisuseAndNeverACrash) {
    const LoopbackPort port{LoopbackPort::Kind::refusing};
    const auto client = client_of(port);
    const s2s_setting no_value{"url", nullptr};
    const s2s_flow_file no_attributes{nullptr, 1, {}};
    const s2s_flow_file no_content{nullptr, 0, {nullptr, 1}};
    const s2s_header header{};
    const s2s_header* next = nullptr;
    s2s_batch* batch = nullptr;
    s2s_bytes run{};
    for (auto* error :
         {s2s_stop_new(nullptr), s2s_settings_check(nullptr, 1), s2s_settings_check(&no_value, 1),
          s2s_send(nullptr, "in", &greeting, 1, nullptr), s2s_send(client.get(), nullptr, &greeting, 1, nullptr),
          s2s_send(client.get(), "in", nullptr, 1, nullptr), s2s_send(client.get(), "in", &no_attributes, 1, nullptr),
          s2s_send(client.get(), "in", &no_content, 1, nullptr),
          s2s_receive(client.get(), "out", 0, 0, nullptr, nullptr),
          s2s_receive(client.get(), "out", 0, 2, nullptr, &batch), s2s_batch_commit(nullptr),
          s2s_sender_submit(nullptr, &greeting), s2s_sender_flush(nullptr), s2s_push_next(nullptr, &header),
          s2s_push_write(nullptr, "a", 1), s2s_push_commit(nullptr), s2s_pull_next(nullptr, &next),
          s2s_pull_read(nullptr, &run), s2s_pull_commit(nullptr)}) {
        EXPECT_THAT(told(error), EndsWith("[misuse]"));
    }
    EXPECT_EQ(s2s_batch_count(nullptr) + s2s_batch_buffer(nullptr).size + s2s_sender_committed(nullptr), 0);
}

class CApiStop : public testing::Test {
protected:
    void SetUp() override { ASSERT_EQ(s2s_stop_new(&stop), nullptr); }
    void TearDown() override { s2s_stop_free(stop); }

    /// The call is then waiting for an answer that never comes.
    std::jthread stop_once_connected() {
        return std::jthread{[this] {
            port.wait_for_connection();
            s2s_stop_request(stop);
        }};
    }

    LoopbackPort port{LoopbackPort::Kind::silent};
    ClientHandle client = client_of(port);
    s2s_stop* stop = nullptr;
};

TEST_F(CApiStop, EndsASend) {
    const auto stopper = stop_once_connected();
    EXPECT_THAT(told(s2s_send(client.get(), "in", &greeting, 1, stop)), EndsWith("[cancelled]"));
}

TEST_F(CApiStop, EndsAReceive) {
    const auto stopper = stop_once_connected();
    s2s_batch* batch = nullptr;
    EXPECT_THAT(told(s2s_receive(client.get(), "out", 60'000, 0, stop, &batch)), EndsWith("[cancelled]"));
}

TEST_F(CApiStop, EndsASenderThatHasOutlivedItsClient) {
    s2s_sender* sender = nullptr;
    ASSERT_EQ(s2s_sender_new(client.get(), "in", 1, 0, stop, &sender), nullptr);
    client.reset();
    EXPECT_EQ(told(s2s_sender_submit(sender, &greeting)), " [ok]");
    const auto stopper = stop_once_connected();
    EXPECT_THAT(told(s2s_sender_flush(sender)), EndsWith("[cancelled]"));
    EXPECT_EQ(s2s_sender_committed(sender), 0);
    s2s_sender_free(sender);
}

}  // namespace
}  // namespace s2s
