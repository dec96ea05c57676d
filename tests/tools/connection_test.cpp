#include "connection.hpp"
#include "scratch_folder.hpp"

#include <gmock/gmock.h>

#include <set>

namespace s2s::cli {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

ClientOptions options_of(const GivenFlags& flags, const std::map<std::string, std::string>& variables = {}) {
    return read_options(flags, [&](const char* name) {
        const auto found = variables.find(name);
        return found == variables.end() ? nullptr : found->second.c_str();
    });
}

std::string sample_for(const core::Setting& setting) {
    switch (setting.kind) {
        case core::SettingKind::map: return "a=b";
        case core::SettingKind::flag: return setting.show({}) == "true" ? "false" : "true";
        case core::SettingKind::count: return "7";
        case core::SettingKind::size: return "7 KB";
        case core::SettingKind::duration: return "7s";
        default: return "http";
    }
}

TEST(Connection, EverySettingHasAFlagAndAVariable) {
    std::set<const core::Setting*> covered;
    for (const auto& way : setting_flags()) {
        if (way.names_a_file) continue;
        const auto& setting = *way.setting;
        const auto value = sample_for(setting);
        EXPECT_EQ(setting.show(options_of({{way.flag, value}})), value) << way.flag;
        EXPECT_EQ(setting.show(options_of({}, {{way.variable, value}})), value) << way.variable;
        covered.insert(&setting);
    }
    EXPECT_EQ(covered.size(), core::client_settings().size());
}

TEST(Connection, AFlagWinsAndAnEmptyVariableIsNone) {
    const auto options =
        options_of({{"--tls-server-name", "flag"}}, {{"S2S_TLS_SERVER_NAME", "variable"}, {"S2S_TIMEOUT", ""}});
    EXPECT_EQ(options.tls.server_name, "flag");
    EXPECT_EQ(options.timeout, ClientOptions{}.timeout);
}

TEST(Connection, ASecretIsTheSameHoweverItsFileWasSaved) {
    const ScratchFolder folder;
    for (const auto* saved : {" p w ", " p w \n", " p w \r\n\r\n", "\xEF\xBB\xBF p w \r\n"}) {
        const auto file = folder.write("secret", saved);
        EXPECT_EQ(options_of({{"--password-file", file}}, {{"S2S_PASSWORD", "other"}}).password, " p w ");
        EXPECT_EQ(options_of({}, {{"S2S_TLS_KEY_PASSWORD_FILE", file}}).tls.key_password, " p w ");
    }
}

TEST(Connection, AFaultNamesItsOriginAndNoSecret) {
    const ScratchFolder folder;
    const auto names = [](const char* text) {
        return AllOf(HasSubstr(text), HasSubstr("[bad_config]"), Not(HasSubstr("hunter2")));
    };
    EXPECT_THAT(failure_of([] { options_of({}, {{"S2S_BATCH_SIZE", "big"}}); }), names("S2S_BATCH_SIZE: "));
    EXPECT_THAT(failure_of([] { options_of({{"--password-file", "hunter2"}}); }),
                names("--password-file: Cannot open"));
    EXPECT_THAT(failure_of([&] { options_of({{"--password-file", folder.write("two", "admin\nhunter2\n")}}); }),
                names("on one line"));
    EXPECT_THAT(failure_of([] { options_of({}, {{"S2S_PASSWORD", "hunter2"}, {"S2S_PASSWORD_FILE", "a"}}); }),
                names("S2S_PASSWORD and S2S_PASSWORD_FILE are both set"));
    EXPECT_THAT(failure_of([] { check_options({.url = "https://localhost", .password = "hunter2"}); }),
                names("--password (S2S_PASSWORD): a password needs a user"));
    EXPECT_THAT(failure_of([] { check_options({}); }), names("S2S_URL"));
}

}  // namespace
}  // namespace s2s::cli
