#pragma once

#include "config/report.hpp"
#include "config/surroundings.hpp"
#include "config/yaml.hpp"

#include <s2s/stream/template.hpp>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace s2s::bridge {

/// Throws `bad_config`, for `Value::attempt` to report at the value in hand.
[[noreturn]] void refuse(const std::string& message);

/// One key's value in the file. The readers throw `bad_config` if it has another shape, so call them in `attempt`.
class Value {
public:
    Value(const yaml::Node& root, Surroundings& surroundings, Report& report) noexcept;

    [[nodiscard]] const std::string& key() const noexcept { return key_; }
    [[nodiscard]] int line() const noexcept { return key_position_.line; }
    [[nodiscard]] yaml::Node::Shape shape() const noexcept { return node_->shape; }

    [[nodiscard]] Surroundings& surroundings() const noexcept { return *surroundings_; }

    /// This value, called by another name in messages.
    [[nodiscard]] Value named(std::string key) const;

    /// The text with `${env:}` and `${file:}` expanded. No message may show it: use `as_written`.
    [[nodiscard]] std::string text() const;
    [[nodiscard]] std::string filled_text() const;
    /// As `text`, but a fault shows no part even of what is written.
    [[nodiscard]] std::string secret() const;
    /// The absolute path of something that exists. Empty text stays empty.
    [[nodiscard]] std::string path() const;
    /// As `path`, for a file that is read only when a route starts.
    [[nodiscard]] std::string path_read_once() const;
    [[nodiscard]] stream::Template record_text(
        stream::Template::Fields fields = stream::Template::Fields::allowed) const;
    /// With nothing expanded.
    [[nodiscard]] const std::string& verbatim() const { return scalar(); }
    [[nodiscard]] std::string as_written() const;

    /// The items of a list, or else this value alone.
    [[nodiscard]] std::vector<Value> items() const;
    /// The values of a mapping, each with its key. A section that is left empty has none.
    [[nodiscard]] std::vector<Value> entries() const;
    /// As `entries`, where the keys are not names of the user's own. They come in lower case.
    [[nodiscard]] std::vector<Value> keyword_entries() const;

    /// Reports what `read` throws as a fault of this value. False if it met any fault.
    bool attempt(const std::function<void()>& read) const;

    /// `message` may be a library's, and quote what a variable gave. That is put back as it is written.
    void fault(std::string_view message) const;
    void fault_at_key(std::string_view message) const;
    void warn(std::string_view message) const;

    [[nodiscard]] std::string conceal(std::string message) const;

private:
    [[nodiscard]] const std::string& scalar() const;
    [[nodiscard]] bool is_unread() const;
    [[nodiscard]] stream::Resolver resolver() const;
    [[nodiscard]] Value child(const yaml::Node& node, std::string key, Position key_position) const;

    const yaml::Node* node_;
    std::string key_;
    Position key_position_;
    Surroundings* surroundings_;
    Report* report_;
};

}  // namespace s2s::bridge
