#pragma once

#include "config/load.hpp"

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>

namespace s2s::bridge {

// One line each, so that a test can count its own lines.
inline const std::string nifi_line = "nifi: {url: \"http://localhost:8080\"}\n";
inline const std::string kafka_line = "kafka: {brokers: \"localhost:9092\"}\n";
inline const std::string routes_line = "routes: {out: {from: {port: Out}, to: {topic: out}}}\n";

/// A folder for one test's config, and for the files beside it.
class ConfigFolder : public testing::Test {
public:
    ConfigFolder() {
        auto pattern = testing::TempDir() + "s2s-config-XXXXXX";
        if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error{"cannot make " + pattern};
        folder = pattern;
    }
    ~ConfigFolder() override { remove_all(folder); }

protected:
    void write(const std::string& name, const std::string& text) const {
        std::ofstream{folder / name, std::ios::binary} << text;
    }

    /// The remarks come without the folder.
    [[nodiscard]] Loaded load(const std::string& text) const {
        write("bridge.yaml", text);
        auto loaded = load_config(folder / "bridge.yaml");
        const auto prefix = folder.native() + "/";
        for (auto at = loaded.remarks.find(prefix); at != std::string::npos; at = loaded.remarks.find(prefix, at)) {
            loaded.remarks.erase(at, prefix.size());
        }
        return loaded;
    }

    [[nodiscard]] Config config_of(const std::string& text) const {
        auto [config, remarks, faulty] = load(text);
        if (!config || !remarks.empty()) throw std::runtime_error{remarks};
        return *config;
    }

    [[nodiscard]] std::string faults_of(const std::string& text) const {
        auto [config, remarks, faulty] = load(text);
        EXPECT_FALSE(config) << text;
        return remarks;
    }

    std::filesystem::path folder;
};

}  // namespace s2s::bridge
