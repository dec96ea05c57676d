#pragma once

#include "config/report.hpp"

#include <memory>
#include <string>
#include <string_view>
#include <vector>

// A strict and bounded reading of YAML. yaml-cpp stays behind this header.

namespace s2s::bridge::yaml {

struct Node;

/// An alias shares the node of its anchor.
using NodePointer = std::shared_ptr<const Node>;

struct Entry {
    std::string key;
    Position position;  ///< Of the key.
    NodePointer value;
};

struct Node {
    enum class Shape { empty, scalar, list, mapping };

    Shape shape = Shape::empty;
    Position position{};
    std::string text{};
    std::vector<NodePointer> items{};
    std::vector<Entry> entries{};  ///< Each key once.
};

/// The message for a key that also stands on an earlier line.
std::string repeated_key(int first_line);

/// The file's one document, or null if it cannot be read at all. Every fault goes to `report`.
NodePointer parse(std::string text, Report& report);

}  // namespace s2s::bridge::yaml
