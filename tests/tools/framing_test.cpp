#include "framing/framing.hpp"
#include <s2s/core/base64.hpp>
#include "scratch_folder.hpp"

#include <s2s/batch.hpp>

#include <gmock/gmock.h>

#include <fcntl.h>
#include <sys/socket.h>

#include <array>
#include <thread>

namespace s2s::cli {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;
using FlowFiles = std::vector<FlowFile>;

FlowFiles read_all(std::string_view framing, Input input) {
    FlowFiles flow_files;
    const auto reader = framing_named(framing).reader(input);
    while (const auto record = reader->next()) {
        flow_files.push_back({record->attributes});
        record->content.for_each_run([&](std::string_view run) { flow_files.back().content += run; });
    }
    return flow_files;
}

File file_of(std::string_view bytes) {
    auto file = File::temporary();
    file.write(bytes);
    file.seek(0);
    return file;
}

FlowFiles read(std::string_view framing, std::string_view bytes) {
    return read_all(framing, Input{file_of(bytes)});
}

/// From a socket that gives exactly `run` bytes at each read.
FlowFiles read_in_runs(std::string_view framing, std::string_view bytes, std::size_t run) {
    std::array<int, 2> ends{};
    EXPECT_EQ(::socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends.data()), 0);
    const std::jthread feeder{[&, file = ends[1]] {
        const File feed{file, "feed"};
        for (std::size_t done = 0; done < bytes.size(); done += run) feed.write(bytes.substr(done, run));
    }};
    return read_all(framing, Input{File{ends[0], "socket"}});
}

std::string written(std::string_view framing, const Batch& batch) {
    const auto file = File::temporary();
    Output output{file};
    const auto writer = framing_named(framing).writer(output);
    for (const auto& flow_file : batch) writer->write(flow_file, {.total = flow_file.content.size(), .last = true});
    writer->finish();
    output.flush();
    std::string bytes(file.size().value(), '\0');
    file.read_at(0, bytes.data(), bytes.size());
    return bytes;
}

FlowFile text(std::string content) {
    return {.content = std::move(content)};
}

const FlowFiles awkward{
    {{{"filename", "a \"b\"\n.txt"}, {"é", ""}}, "line one\r\nline two\n"},
    {{{"k", "v"}}, "\0\xFF\xFE binary"s},
    {{}, ""},
    {{{"longest short", std::string(65534, 'x')}, {"shortest long", std::string(65535, 'y')}}, "[{\\}]"},
};

class WithAttributes : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(Framing, WithAttributes, testing::Values("jsonl", "json", "flowfile-v3"));

TEST_P(WithAttributes, KeepsEveryByte) {
    EXPECT_EQ(read(GetParam(), written(GetParam(), awkward)), awkward);
}

TEST_P(WithAttributes, ReadsTheSameWhereverTheInputIsCut) {
    const FlowFiles small{awkward.begin(), awkward.begin() + 3};
    for (const std::size_t run : {1, 2, 3, 7})
        EXPECT_EQ(read_in_runs(GetParam(), written(GetParam(), small), run), small);
}

TEST_P(WithAttributes, ReadsTheOutputOfSeveralRunsInOneFile) {
    const auto bytes = written(GetParam(), {awkward[0]}) + written(GetParam(), {}) + written(GetParam(), {awkward[1]});
    EXPECT_THAT(read(GetParam(), bytes), ElementsAre(awkward[0], awkward[1]));
    EXPECT_THAT(read(GetParam(), ""), IsEmpty());
}

TEST_P(WithAttributes, RefusesInputThatEndsAtAnyByte) {
    auto bytes = written(GetParam(), {awkward[1]});
    if (bytes.ends_with('\n')) bytes.pop_back();
    for (std::size_t size = 1; size < bytes.size(); ++size) {
        EXPECT_THAT(failure_of([&] { read(GetParam(), bytes.substr(0, size)); }), EndsWith("[bad_record]")) << size;
    }
}

TEST(Framing, LargeContentIsTheSameFromAFileAndFromAPipe) {
    std::string large(Content::largest_small + 70'000, 'x');
    for (std::size_t index = 0; index < large.size(); index += 997) large[index] = static_cast<char>(index);
    const FlowFiles flow_files{awkward[0], {{{"k", "v"}}, large}, awkward[1]};
    const auto package = written("flowfile-v3", flow_files);
    EXPECT_TRUE(read("flowfile-v3", package) == flow_files);
    EXPECT_TRUE(read_in_runs("flowfile-v3", package, 60'000) == flow_files);
    EXPECT_TRUE(read("none", large) == FlowFiles{text(large)});
    EXPECT_TRUE(read_in_runs("none", large, 60'000) == FlowFiles{text(large)});
    EXPECT_THAT(failure_of([&] { read("flowfile-v3", package.substr(0, package.size() - 1000)); }),
                HasSubstr("ends inside this FlowFile"));
}

TEST(Framing, AFileThatShrinksIsNotSentInPart) {
    const auto file = file_of(std::string(Content::largest_small + 1, 'x'));
    const auto content = Input{file.duplicate()}.take();
    ASSERT_EQ(::ftruncate(file.descriptor(), 10), 0);
    EXPECT_THAT(failure_of([&] { content.for_each_run([](std::string_view) {}); }), HasSubstr("shrank"));
}

TEST(Framing, NoneTouchesNothing) {
    EXPECT_THAT(read("none", "\xEF\xBB\xBF a\r\n\n"), ElementsAre(text("\xEF\xBB\xBF a\r\n\n")));
    EXPECT_THAT(read("none", ""), ElementsAre(text("")));
}

TEST(Framing, LinesAreTheSameHoweverTheyWereSaved) {
    for (const auto* saved :
         {"a\n b \n", "a\n b ", "a\r\n b \r\n", "a\r b \r", "\xEF\xBB\xBF\x61\n b \n", "\na\n \t\n b \n\n"}) {
        EXPECT_THAT(read("lines", saved), ElementsAre(text("a"), text(" b "))) << saved;
        EXPECT_THAT(read_in_runs("lines", saved, 1), ElementsAre(text("a"), text(" b "))) << saved;
    }
}

TEST(Framing, LinesEndWithOneBreak) {
    EXPECT_EQ(written("lines", {text("a"), text("b\n"), text("")}), "a\nb\n\n");
}

TEST(Framing, JsonLinesHaveTextAsTextAndOtherBytesAsBase64) {
    EXPECT_EQ(written("jsonl", {{{{"k", "v"}}, "é\n"}, text("\xFF")}),
              "{\"attributes\":{\"k\":\"v\"},\"content\":\"é\\n\"}\n{\"attributes\":{},\"data\":\"/w==\"}\n");
}

TEST(Framing, JsonIsThatOfNiFisToolkit) {
    const ScratchFolder folder;
    const auto path = folder.write("a.bin", "from a file");
    const auto array =
        "\xEF\xBB\xBF[ {\"attributes\": {\"n\": 7, \"b\": true}, \"data\": \"aGk=\", \"dataFile\": null},\r\n"
        "{\"dataFile\": \"" +
        path + "\"}, {} ]";
    EXPECT_THAT(read("json", array),
                ElementsAre(FlowFile{{{"n", "7"}, {"b", "true"}}, "hi"}, text("from a file"), text("")));
    EXPECT_EQ(written("json", {{{{"k", "v"}}, "hi"}}), "[{\"attributes\":{\"k\":\"v\"},\"data\":\"aGk=\"}]\n");
    EXPECT_EQ(written("json", {}), "[]\n");
}

TEST(Framing, EachFaultNamesItsPlaceAndCause) {
    const std::vector<std::array<std::string, 3>> faults{
        {"lines", "\xFF\xFE\x61\0"s, "is UTF-16"},
        {"jsonl", "\xFE\xFF\0{"s, "is UTF-16"},
        {"jsonl", "{}\r\n\r\n{\"content\": 'a'}", "line 3: this is not JSON"},
        {"jsonl", "{\"content\": \"\xE9\"}", "not JSON in UTF-8"},
        {"jsonl", "{}\n[{}]", "line 2: this is an array. Use --framing json."},
        {"jsonl", "42", "line 1: expected an object"},
        {"jsonl", R"({"Content": "a"})", "\"Content\" is not one of the keys"},
        {"jsonl", R"({"dataFile": "a"})", "\"dataFile\" is not one of the keys"},
        {"jsonl", R"({"content": "a", "data": "YQ=="})", "given twice"},
        {"jsonl", R"({"content": {"a": 1}})", "content must be a string"},
        {"jsonl", R"({"data": "hello world"})", "not base64"},
        {"jsonl", R"({"attributes": {"price": 1.10}})", "\"price\" is not text"},
        {"jsonl", R"({"attributes": []})", "must be an object"},
        {"json", "{}", "use --framing jsonl"},
        {"json", "[{},\n{} {}]", "line 2, item 2: expected , or ]"},
        {"json", "[{},]", "item 2: expected an object"},
        {"json", R"([{"dataFile": "/nonexistent/a"}])", "dataFile: Cannot open \"/nonexistent/a\""},
        {"flowfile-v3", "PK\3\4", "FlowFile 1 at byte 0: this does not start with NiFiFF3"},
        {"flowfile-v3", "NiFiFF3\xFF\xFF\x7F\xFF\xFF\xFF", "claims 2147483647 attributes"},
        {"flowfile-v3", "NiFiFF3\0\1\xFF\xFF\x7F\xFF\xFF\xFF"s, "attributes claim over 16 MB"},
        {"flowfile-v3", "NiFiFF3\0\0\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFFx"s, "ends inside this FlowFile"},
    };
    for (const auto& fault : faults) {
        EXPECT_THAT(failure_of([&] { read(fault[0], fault[1]); }),
                    AllOf(HasSubstr(fault[2]), EndsWith("[bad_record]")));
    }
}

TEST(Framing, Base64IsStrict) {
    EXPECT_EQ(core::from_base64(""), "");
    EXPECT_EQ(core::from_base64("YQ=="), "a");
    EXPECT_EQ(core::from_base64("YWI="), "ab");
    EXPECT_EQ(core::from_base64("+/+/"), "\xFB\xFF\xBF");
    for (const auto* bad : {"YQ", "YQ==YQ==", "Y===", "YWJj----", "    YWJj", "YW\nj", "-_-_"}) {
        EXPECT_EQ(core::from_base64(bad), std::nullopt) << bad;
    }
}

}  // namespace
}  // namespace s2s::cli
