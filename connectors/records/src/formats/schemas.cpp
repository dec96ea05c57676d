#include "formats/schemas.hpp"

#include "files.hpp"

#include <s2s/core/text.hpp>

namespace s2s::records {
namespace {

constexpr std::size_t largest_schema = 1U << 20U;
constexpr std::size_t most_parsed = 32;

std::shared_ptr<const Schema> read_schema(const std::filesystem::path& file) {
    const auto text = read_file(file, largest_schema);
    try {
        return std::make_shared<const Schema>(text);
    } catch (const Error& error) {
        refuse("in " + core::in_quotes(file.native()) + ", " + error.what());
    }
}

[[noreturn]] void throw_none() {
    throw Error{ErrorCode::missing_value,
                "it has no Avro schema. Give the format a schema, or the FlowFile the attribute avro.schema."};
}

}  // namespace

Schemas::Schemas(const Format& format, std::shared_ptr<const core::WebClient> registry)
    : subject_{format.subject}, has_registry_{registry != nullptr}, registry_{std::move(registry)} {
    if (format.schema.empty()) return;
    std::error_code error;
    if (!std::filesystem::is_directory(format.schema, error)) {
        file_ = read_schema(format.schema);
        return;
    }
    for (const auto& entry : std::filesystem::directory_iterator{format.schema, error}) {
        const auto& file = entry.path();
        if (core::equals_ignoring_case(file.extension().native(), ".avsc")) folder_[file.stem()] = read_schema(file);
    }
    if (folder_.empty()) refuse(core::in_quotes(format.schema) + " has no file NAME.avsc that can be read.");
}

std::shared_ptr<const Schema> Schemas::configured(const SchemaHints& hints) const {
    if (folder_.empty()) return file_;
    const auto found = folder_.find(hints.name.value_or(""));
    if (found != folder_.end()) return found->second;
    throw Error{ErrorCode::missing_value, "its attribute schema.name is " + core::in_quotes(hints.name.value_or("")) +
                                              ", and the folder of schemas had no such file when the route started."};
}

KnownSchema Schemas::for_reading(const SchemaHints& hints) {
    if (auto schema = configured(hints)) return {std::move(schema)};
    if (hints.text) return {parsed(*hints.text)};
    if (hints.name && has_registry_) return registry_.latest(std::string{*hints.name});
    throw_none();
}

KnownSchema Schemas::for_writing(const SchemaHints& hints, const KnownSchema& own, const std::string& subject) {
    if (auto schema = configured(hints)) return {std::move(schema)};
    if (!subject_.empty() && !hints.text && !own.schema) return registry_.latest(subject_);
    if (own.schema) return own;
    if (hints.text || hints.name || subject.empty() || !has_registry_) return for_reading(hints);
    return registry_.latest(subject);
}

std::shared_ptr<const Schema> Schemas::parsed(std::string_view text) {
    if (const auto found = parsed_.find(text); found != parsed_.end()) return found->second;
    if (text.size() > largest_schema) throw Error{ErrorCode::too_large, "its Avro schema is over 1 MB."};
    if (parsed_.size() == most_parsed) parsed_.clear();
    return parsed_.emplace(text, std::make_shared<const Schema>(text)).first->second;
}

}  // namespace s2s::records
