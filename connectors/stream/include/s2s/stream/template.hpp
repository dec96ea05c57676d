#pragma once

#include <s2s/flow_file.hpp>

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace s2s::stream {

/// Gives the value of `${env:NAME}` or `${file:PATH}`, or throws `bad_config`. `source` is "env" or "file".
using Resolver = std::function<std::string(std::string_view source, std::string_view name,
                                           const std::optional<std::string>& fallback)>;

/// Text with attributes in it: `orders.${region}`, `${'dc:title'}`, `${region:-none}`. `$${` stands for `${`.
class Template {
public:
    /// Whether it may be a field's path, or have some in it: `$.id`, `sales.${$.city}`.
    enum class Fields { refused, allowed };

    struct Reference {
        std::string attribute;  ///< For a field, the one in which steps hand it to a sink.
        std::string field;      ///< Its path, if it is one.
        std::optional<std::string> fallback;
        std::string text_after;

        /// Given what the record has. Throws `missing_value`.
        [[nodiscard]] std::string_view value_or_fallback(std::optional<std::string_view> value) const;
    };

    /// Empty text.
    Template() = default;

    /// Throws `bad_config`. What `resolve` returns is plain text, whatever it holds.
    explicit Template(std::string_view text, const Resolver& resolve = {}, Fields fields = Fields::refused);

    [[nodiscard]] const std::string& text_before() const noexcept { return text_before_; }
    [[nodiscard]] const std::vector<Reference>& references() const noexcept { return references_; }

    /// The text, if it is the same for every record.
    [[nodiscard]] std::optional<std::string_view> fixed() const noexcept;

    /// With `${name}` for each attribute.
    [[nodiscard]] std::string shown() const;

    /// The text for one record. It lies in this template, in the record or in `scratch`, so it is rarely copied.
    /// A fallback stands in for an attribute that is missing or empty. With none, a missing one throws `missing_value`.
    [[nodiscard]] std::string_view render(const AttributesView& attributes, std::string& scratch) const;

    /// Expands `${env:}` and `${file:}` where no record is at hand. Throws `bad_config` for an attribute.
    static std::string expand(std::string_view text, const Resolver& resolve);

private:
    void parse(std::string_view text, const Resolver& resolve, Fields fields);
    void add_field(std::string_view path, std::optional<std::string> fallback, Fields fields);
    std::string& trailing_text() noexcept;

    std::string text_before_;
    std::vector<Reference> references_;
};

}  // namespace s2s::stream
