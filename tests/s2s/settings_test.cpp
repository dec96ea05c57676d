#include <s2s/core/settings.hpp>
#include <s2s/core/units.hpp>

#include "client/addressing.hpp"
#include "support.hpp"

namespace s2s::core {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

TEST(Units, AreReadAsPeopleTypeThem) {
    EXPECT_EQ(parse_size("512"), 512);
    EXPECT_EQ(parse_size(" 10 mb "), 10U << 20U);
    EXPECT_EQ(parse_size("1.5GiB"), 3U << 29U);
    EXPECT_EQ(parse_duration("30 Secs"), 30s);
    EXPECT_EQ(parse_duration("1h30m"), 90min);
    EXPECT_EQ(parse_duration("0"), 0s);
    for (const auto* size : {"", "MB", "-1", "1,5 MB", "10 parsecs", "99999999999 TB"}) {
        EXPECT_EQ(error_of([&] { return parse_size(size); }).code(), ErrorCode::bad_config) << size;
    }
    for (const auto* time : {"30", "s", "-1s", "1e99 days"}) {
        EXPECT_EQ(error_of([&] { return parse_duration(time); }).code(), ErrorCode::bad_config) << time;
    }
}

TEST(Urls, LeadToTheApiFromAnyPage) {
    const auto api = [](std::string_view url) { return parse_urls(url).front().url(); };
    for (const auto* path : {"", "/", "/nifi", "/nifi/", "/nifi-api", "/nifi/#/process-groups/1", "/nifi/?a=b c",
                             "/nifi/login", "/nifi-api/site-to-site"}) {
        EXPECT_EQ(api("HTTPS://NiFi:8443" + std::string{path}), "https://nifi:8443/nifi-api") << path;
    }
    EXPECT_EQ(api(" http://[::1]/x/nifi/ ,"), "http://[::1]:80/x/nifi-api");
    EXPECT_EQ(api("https://h/x"), "https://h:443/x/nifi-api");
    EXPECT_EQ(parse_urls("http://a:1, http://b:1,,http://a:1/nifi").size(), 2);
}

TEST(Urls, AreRefusedWithoutShowingAPassword) {
    for (const auto* url : {"", "nifi:8443", "ftp://h", "http://h:0", "http://h:99999", "http://a,https://b",
                            "https://me:hunter2@h", "htps://me:hunter2@h", "https://me:hunter2,x@h"}) {
        const auto error = error_of([&] { return parse_urls(url); });
        EXPECT_EQ(error.code(), ErrorCode::bad_config);
        EXPECT_THAT(error.what(), testing::Not(HasSubstr("hunter2")));
    }
}

TEST(Addressing, ChecksTheMappedNameUnlessItIsAnAddress) {
    const Addressing addressing{{.url = "https://seed/x/nifi",
                                 .address_map = {{"*.svc.local:8443", "*.example.com:443"}, {"inner", "127.0.0.1"}}}};
    const auto ingress = addressing.endpoint_of({{"nifi-1.svc.local", 8443}});
    EXPECT_EQ(ingress.url(), "https://nifi-1.example.com:443/nifi-api");
    EXPECT_EQ(ingress.name.host, "nifi-1.example.com");
    const auto tunnel = addressing.endpoint_of({{"inner", 9}});
    EXPECT_EQ(tunnel.dial.text(), "127.0.0.1:9");
    EXPECT_EQ(tunnel.name.host, "inner");
    EXPECT_EQ(addressing.endpoint_of({{"nifi-1.svc.local", 1}}).dial.text(), "nifi-1.svc.local:1");
    EXPECT_EQ(addressing.endpoint_of({{"seed", 443}}).api_path, "/x/nifi-api");
}

TEST(Settings, AreSetByNameAndShownAsTheyAreRead) {
    ClientOptions options;
    options.set("batch.size", "2 MB");
    options.set("address_map", "a=b, c:1=d:2");
    options.set("transport", "RAW");
    EXPECT_EQ(options.batch.size, 2U << 20U);
    EXPECT_EQ(options.address_map.size(), 2);
    for (const auto& setting : client_settings()) {
        ClientOptions copy;
        setting.apply(copy, setting.show(options));
        EXPECT_EQ(setting.show(copy), setting.show(options)) << setting.name;
    }
    EXPECT_THAT(error_of([&] { options.set("tls.sever_name", "x"); }).what(), HasSubstr("tls.server_name"));
}

TEST(Settings, NeverLetALoginTravelInClear) {
    const auto error =
        error_of([] { return Client{{.url = "http://localhost", .user = "me", .password = "hunter2"}}; });
    EXPECT_EQ(error.code(), ErrorCode::bad_config);
    EXPECT_THAT(error.what(), testing::AllOf(HasSubstr("https"), testing::Not(HasSubstr("hunter2"))));
}

}  // namespace
}  // namespace s2s::core
