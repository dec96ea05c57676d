#pragma once

#include "formats/schema.hpp"

#include <s2s/core/web.hpp>

#include <mutex>

namespace s2s::records {

struct KnownSchema {
    std::shared_ptr<const Schema> schema{};
    std::optional<std::uint32_t> id{};  ///< In the registry.
};

/// A Confluent-compatible schema registry. No call waits for it: until its answer is here, they throw an `Error` that
/// means "try again". One that it refuses is a `bad_record`.
class Registry {
public:
    explicit Registry(std::shared_ptr<const core::WebClient> client) : client_{std::move(client)} {}

    KnownSchema by_id(std::uint32_t id);
    KnownSchema latest(const std::string& subject);

    /// Registering what is there already only gives its id.
    KnownSchema enter(const std::string& subject, const std::shared_ptr<const Schema>& schema);

private:
    using Clock = std::chrono::steady_clock;

    struct Reply {
        std::mutex mutex;
        std::optional<Result<core::WebReply>> result;
    };

    struct Entry {
        std::shared_ptr<Reply> awaited{};
        std::optional<Result<KnownSchema>> answer{};
        Clock::time_point ask_at{};
    };

    /// `known` has what the reply will lack.
    KnownSchema ask(const std::string& key, const std::function<core::WebRequest()>& request, KnownSchema known);

    std::shared_ptr<const core::WebClient> client_;
    std::map<std::string, Entry> entries_;
};

}  // namespace s2s::records
