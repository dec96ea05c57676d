#include "receive/destination.hpp"
#include "receive/file_name.hpp"
#include "scratch_folder.hpp"

#include <s2s/batch.hpp>
#include <s2s/core/text.hpp>

#include <gmock/gmock.h>

namespace s2s::cli {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::MatchesRegex;
using testing::Pair;
using testing::UnorderedElementsAre;

const Framing& unframed = framing_named("none");

void write(Destination& destination, const std::string& name, const std::string& content) {
    const Batch batch{{{{"filename", name}, {"uuid", "id-1"}}, content}};
    destination.write(batch[0], {.total = content.size(), .last = true});
}

std::string name_for(const std::string& attribute) {
    const Batch batch{{.attributes = {{"filename", attribute}}}};
    return FileName{batch[0]}.plain();
}

TEST(FileName, IsSafeWhateverTheAttributeHolds) {
    const std::map<std::string, std::string> expected{{"Résumé 1.tar.gz", "Résumé 1.tar.gz"},
                                                      {"../x", "x"},
                                                      {"/etc/x", "x"},
                                                      {"C:\\temp\\x", "x"},
                                                      {"", "unnamed"},
                                                      {"..", "unnamed"},
                                                      {"a/", "unnamed"},
                                                      {".profile", "_.profile"},
                                                      {"-rf", "_-rf"},
                                                      {"a\nb\0.c\x1b"s, "a_x0ab_x00.c_x1b"}};
    for (const auto& [attribute, name] : expected) EXPECT_EQ(name_for(attribute), name);
}

TEST(FileName, ALongOneIsCutBetweenLettersAndKeepsItsExtension) {
    std::string stem;
    for (int count = 0; count < 300; ++count) stem += "語";
    const auto name = name_for(stem + ".csv");
    EXPECT_TRUE(core::is_utf8(name));
    EXPECT_TRUE(name.ends_with(".csv"));
    EXPECT_LE(name.size() + std::string_view{"-12345678"}.size(), NAME_MAX);
}

TEST(Folder, AFileHasNoNameUntilItIsSecured) {
    const ScratchFolder scratch;
    const auto folder = to_folder(scratch.path("new/out/"), unframed);
    write(*folder, "a.txt", "one");
    EXPECT_THAT(scratch.files(), ElementsAre(Pair(MatchesRegex(R"(new/out/\.s2s-.*\.part)"), "one")));
    folder->secure();
    EXPECT_THAT(scratch.files(), ElementsAre(Pair("new/out/a.txt", "one")));
}

TEST(Folder, NothingIsOverwrittenOrWrittenThroughALink) {
    const ScratchFolder scratch;
    const auto folder = to_folder(scratch.path("out"), unframed);
    std::filesystem::create_symlink(scratch.path("outside"), scratch.path("out/link"));
    scratch.write("out/a.txt", "old");
    write(*folder, "a.txt", "one");
    write(*folder, "../a.txt", "two");
    write(*folder, "link", "three");
    folder->secure();
    const auto tagged = MatchesRegex(R"(out/a-[0-9a-f]{8}\.txt)");
    EXPECT_THAT(scratch.files(), UnorderedElementsAre(Pair("out/a.txt", "old"), Pair(tagged, "one"),
                                                      Pair(tagged, "two"), Pair(MatchesRegex("out/link-.*"), "three")));
}

TEST(Folder, AFileInItsPlaceIsRefusedAtOnce) {
    const ScratchFolder scratch;
    EXPECT_THAT(failure_of([&] { to_folder(scratch.write("file", ""), unframed); }),
                HasSubstr("is not a folder. [bad_config]"));
}

TEST(Command, RunsOnlyOnAWholeFlowFile) {
    const ScratchFolder scratch;
    const auto command = to_command("cat > '" + scratch.path() + "'/\"$S2S_UUID $S2S_FILENAME\"", unframed, {});
    const Batch part{{.content = "half"}};
    command->write(part[0], {.total = 8});
    EXPECT_TRUE(command->abort(false));
    EXPECT_THAT(scratch.files(), IsEmpty());

    write(*command, "$(echo no); a", "whole");
    command->secure();
    EXPECT_THAT(scratch.files(), ElementsAre(Pair("id-1 $(echo no); a", "whole")));
}

TEST(Command, AnyEndButSuccessIsAFailure) {
    const auto end_of = [](const char* script, const std::stop_token& abandon = {}) {
        const auto command = to_command(script, unframed, abandon);
        write(*command, "a.txt", "");
        return failure_of([&] { command->secure(); });
    };
    EXPECT_THAT(end_of("exit 3"), HasSubstr("exited with status 3 on FlowFile id-1 (a.txt)"));
    std::stop_source abandon;
    abandon.request_stop();
    EXPECT_THAT(end_of("exec sleep 100", abandon.get_token()), HasSubstr("was ended by signal 15"));
}

}  // namespace
}  // namespace s2s::cli
