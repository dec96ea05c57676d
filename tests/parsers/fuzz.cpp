// s2s-fuzz --parser=NAME CORPUS_FOLDER [libFuzzer's flags]. With no arguments, it lists the names.

#include "parsers.hpp"

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <span>

namespace {

bool (*check)(std::string_view) = nullptr;

void plant(const std::vector<std::string>& samples, const std::filesystem::path& corpus) {
    std::filesystem::create_directories(corpus);
    for (std::size_t index = 0; index < samples.size(); ++index) {
        std::ofstream{corpus / ("sample-" + std::to_string(index)), std::ios::binary} << samples[index];
    }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter): libFuzzer's interface
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
    const std::span arguments{*argv, static_cast<std::size_t>(*argc)};
    for (const auto& parser : s2s::test::all_parsers()) {
        if (arguments.size() == 1) std::cout << parser.name << '\n';
        if (arguments.size() < 3 || arguments[1] != "--parser=" + std::string{parser.name}) continue;
        check = parser.check;
        if (!std::filesystem::is_regular_file(arguments[2])) plant(parser.samples, arguments[2]);
        return 0;
    }
    if (arguments.size() > 1) std::cerr << "usage: s2s-fuzz --parser=NAME CORPUS_FOLDER|INPUT_FILE [FLAGS]\n";
    std::exit(arguments.size() == 1 ? 0 : 2);  // NOLINT(concurrency-mt-unsafe): there is one thread
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
    check({reinterpret_cast<const char*>(bytes), size});
    return 0;
}
// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)
