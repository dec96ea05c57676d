#pragma once

#include "config/yaml.hpp"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/mark.h>

#include <map>
#include <optional>

namespace s2s::bridge::yaml {

Position position_of(const YAML::Mark& mark) noexcept;

/// What a word processor or a web page has put in the place of YAML's own spaces and quotes, with the fix.
std::optional<std::string_view> find_look_alike(std::string_view unquoted) noexcept;

/// A fault after which the rest of the file is not read.
struct Unreadable {
    Position position;
    std::string message;
};

/// Makes nodes from yaml-cpp's events. Its own tree keeps repeated keys silently, and has no bound on aliases.
class Builder final : public YAML::EventHandler {
public:
    explicit Builder(Report& report) noexcept : report_{report} {}

    /// The document that is not empty, if there is one.
    [[nodiscard]] NodePointer root() const;

    void OnDocumentStart(const YAML::Mark& mark) override;
    void OnDocumentEnd() override {}
    void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override;
    void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override;
    void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  const std::string& value) override;
    void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                         YAML::EmitterStyle::value) override;
    void OnSequenceEnd() override { close(); }
    void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                    YAML::EmitterStyle::value) override;
    void OnMapEnd() override { close(); }

private:
    struct Open {
        Node node;
        YAML::anchor_t anchor;
        std::size_t weight_before;
        NodePointer key{};  ///< One that waits for its value.
        std::map<std::string, int> key_lines{};
    };

    struct Anchored {
        NodePointer node;
        std::size_t weight;
    };

    void open(Node::Shape shape, const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor);
    void close();
    void weigh(std::size_t weight, Position position);
    void attach(NodePointer node);
    void add_entry(Open& mapping, const Node& key, NodePointer value);

    Report& report_;
    std::vector<Open> open_;
    std::map<YAML::anchor_t, Anchored> anchors_;
    std::size_t weight_ = 0;  ///< Roughly the size of the file with every alias written out.
    NodePointer root_;
    int document_start_ = -1;
};

}  // namespace s2s::bridge::yaml
