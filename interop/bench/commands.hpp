#pragma once

#include <cstdint>
#include <fstream>
#include <iostream>
#include <sstream>
#include <stdexcept>
#include <string>

// What the benchmarks' programs share. Each obeys lines of words, as clients.py describes.

namespace bench {

struct Moved {
    std::uint64_t flow_files = 0;
    std::uint64_t bytes = 0;
};

template <class T>
T next_word(std::istream& words) {
    T word{};
    if (!(words >> word)) throw std::runtime_error{"a command lacks an argument"};
    return word;
}

/// From the remaining words, each of which is NAME=VALUE.
template <class Options>
Options read_options(std::istream& words) {
    Options options;
    for (std::string word; words >> word;) options.set(word.substr(0, word.find('=')), word.substr(word.find('=') + 1));
    return options;
}

inline std::string read_file(const std::string& path) {
    std::ifstream file{path, std::ios::binary};
    std::ostringstream content;
    if (!(content << file.rdbuf())) throw std::runtime_error{"cannot read " + path};
    return std::move(content).str();
}

/// Gives the exit status. `obey` takes a command and its words, and gives what has moved.
template <class Obey>
int serve_commands(Obey obey) try {
    for (std::string line; std::getline(std::cin, line);) {
        std::istringstream words{line};
        const auto command = next_word<std::string>(words);
        const Moved moved = obey(command, words);
        std::cout << moved.flow_files << ' ' << moved.bytes << '\n' << std::flush;
    }
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}

}  // namespace bench
