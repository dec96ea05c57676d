#pragma once

#include "formats/registry.hpp"

namespace s2s::records {

/// What a FlowFile's attributes say of its schema.
struct SchemaHints {
    std::optional<std::string_view> text{};  ///< `avro.schema`
    std::optional<std::string_view> name{};  ///< `schema.name`
};

/// Finds the schemas for one format. Its calls throw as `Registry`'s do.
class Schemas {
public:
    /// Reads the format's file or folder. Throws `bad_config`.
    Schemas(const Format& format, std::shared_ptr<const core::WebClient> registry);

    /// From the format's own file or folder. Null if it has neither.
    [[nodiscard]] std::shared_ptr<const Schema> configured(const SchemaHints& hints) const;

    /// Of bare Avro: the configured one, else the attribute's, else the registry's by name.
    KnownSchema for_reading(const SchemaHints& hints);

    /// The configured one, else the one that the record was read with, else the attribute's. Else the latest of a
    /// subject: the format's, or `schema.name`, or this one.
    KnownSchema for_writing(const SchemaHints& hints, const KnownSchema& own, const std::string& subject);

    std::shared_ptr<const Schema> parsed(std::string_view text);
    [[nodiscard]] Registry& registry() noexcept { return registry_; }

private:
    std::string subject_;
    std::shared_ptr<const Schema> file_;
    std::map<std::string, std::shared_ptr<const Schema>, std::less<>> folder_;
    std::map<std::string, std::shared_ptr<const Schema>, std::less<>> parsed_;
    bool has_registry_;
    Registry registry_;
};

}  // namespace s2s::records
