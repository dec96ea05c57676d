#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

// Formats and steps, as a route's YAML has them. docs/records.md says what each does.
// Members are only ever added at the end of these structs, because designated initialisers depend on their order.

namespace s2s::stream {
class Template;
}

namespace s2s::records {

/// A field (`$.a.b`), an attribute (`${name}`), or text with some of them in it. Throws `bad_config`.
class Text {
public:
    Text() : Text{""} {}
    Text(const char* text) : Text{std::string{text}} {}
    Text(const std::string& text);

private:
    friend Text text_of(stream::Template parsed);
    friend const stream::Template& template_of(const Text& text) noexcept;

    explicit Text(stream::Template parsed);

    std::shared_ptr<const stream::Template> parsed_;
};

/// A field's path, or else an attribute's name.
using Target = std::string;

enum class FormatType { none, lines, csv, json, jsonl, avro, avro_confluent };

struct Format {
    FormatType type = FormatType::none;
    bool header = true;     ///< For CSV.
    char separator = '\0';  ///< For CSV. Without it, the first row tells, and writing keeps that or takes a comma.
    std::string schema{};   ///< An Avro schema's file, or a folder in which the attribute `schema.name` picks one.
    std::string subject{};  ///< In the registry, for writing.
    std::uint64_t max_record_size = 8U << 20U;  ///< For reading.

    bool operator==(const Format&) const = default;
};

/// Avro's string, boolean, int, long, float, double, array and record.
enum class Type { string, boolean, int32, int64, float32, float64, array, record };

/// All that is set must hold.
struct Test {
    std::vector<std::string> values{};  ///< It is one of these.
    std::optional<bool> exists{};
    std::optional<Type> type{};
    std::string pattern{};  ///< RE2's, for the whole value.
    std::optional<long double> min{};
    std::optional<long double> max{};
    std::vector<Test> fails{};  ///< YAML's `not`.
    bool optional = false;      ///< A missing value passes.
};

struct Condition {
    Text value{};  ///< One field or one attribute.
    Test test{};
};

/// What becomes of a record that a step does not accept. The bridge uses higher values for its `else` topics.
enum class Otherwise : std::size_t { drop, fail, pass };

struct Filter {
    std::vector<std::vector<Condition>> any_of{};  ///< All conditions of one list must hold.
    Otherwise otherwise = Otherwise::drop;
};

struct Validate {
    std::vector<Condition> conditions{};
    Otherwise otherwise = Otherwise::fail;
};

struct Map {
    struct Rule {
        std::string field{};
        std::vector<Text> from{};  ///< The first that is present.
        std::optional<Type> type{};
        std::optional<std::string> fallback{};  ///< YAML's `default`.
        bool trim = false;
        bool optional = false;  ///< With no value and no fallback, the field is left out.
    };

    std::vector<Rule> rules{};
};

struct Lookup {
    /// One of `values`, `file` and `topic`.
    struct Table {
        std::map<std::string, std::string> values{};
        std::string file{};  ///< CSV, or with the ending .properties one of those.
        std::string key{};   ///< This and the next name a CSV file's columns.
        std::string value{};
        std::string topic{};
    };

    Text key{};
    Table table{};
    Target into{};
    Otherwise otherwise = Otherwise::pass;
};

struct Set {
    std::vector<std::pair<Target, Text>> values{};
};

struct Remove {
    std::vector<Target> targets{};  ///< In an attribute's name, `*` stands for any text.
};

/// AES keys of 16, 24 or 32 bytes, in base64, by their ids.
using Keys = std::map<std::string, std::string>;

struct Encrypt {
    std::vector<std::string> fields{};
    std::string key_id{};
    Keys keys{};
    bool optional = false;  ///< A field may be missing.
};

struct Decrypt {
    std::vector<std::string> fields{};
    Keys keys{};
    bool optional = false;
};

struct Lineage {
    std::string route{};
};

using Step = std::variant<Filter, Validate, Map, Lookup, Set, Remove, Encrypt, Decrypt, Lineage>;

/// Records go into one FlowFile until it reaches any of these.
struct Merge {
    std::size_t count = 10'000;
    std::uint64_t size = 8U << 20U;
    std::chrono::milliseconds time{5000};
};

struct Pipeline {
    Format from{};
    std::vector<Step> steps{};
    Format to{};  ///< Without a type, that of `from`.
    std::optional<Merge> merge{};
};

}  // namespace s2s::records
