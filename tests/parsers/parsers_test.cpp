#include "parsers.hpp"

#include <gtest/gtest.h>

#include <random>

namespace s2s::test {
namespace {

class EachParser : public testing::TestWithParam<std::size_t> {
protected:
    const Parser parser = all_parsers().at(GetParam());
};
INSTANTIATE_TEST_SUITE_P(Parsers, EachParser, testing::Range<std::size_t>(0, all_parsers().size()),
                         [](const auto& test) { return std::string{all_parsers().at(test.param).name}; });

std::string damaged(std::string bytes, std::mt19937& random) {
    constexpr std::string_view telling{"\0\1\x7f\x80\xff-9,:;*\"{[\n", 15};
    for (auto changes = 1 + random() % 3; changes > 0 && !bytes.empty(); --changes) {
        const auto at = random() % bytes.size();
        const auto length = 1 + random() % 8;
        switch (random() % 4) {
            case 0: bytes[at] = static_cast<char>(random()); break;
            case 1: bytes.replace(at, length, length, telling[random() % telling.size()]); break;
            case 2: bytes.erase(at, length); break;
            default: bytes.insert(at, bytes.substr(random() % bytes.size(), length));
        }
    }
    return bytes;
}

TEST_P(EachParser, TakesItsSamples) {
    for (const auto& sample : parser.samples) EXPECT_TRUE(parser.check(sample)) << testing::PrintToString(sample);
}

TEST_P(EachParser, KeepsItsPromisesOnDamagedInput) {
    std::mt19937 random{1};  // NOLINT(*-msc*, *-random-generator-seed): a failure must come again
    for (int round = 0; round < 500; ++round) {
        const auto bytes = damaged(parser.samples[random() % parser.samples.size()], random);
        ASSERT_NO_THROW(parser.check(bytes)) << testing::PrintToString(bytes);
    }
}

}  // namespace
}  // namespace s2s::test
