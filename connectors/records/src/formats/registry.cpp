#include "formats/registry.hpp"

#include "formats/json.hpp"

#include <s2s/core/text.hpp>

namespace s2s::records {
namespace {

constexpr std::size_t most_entries = 1000;
constexpr std::chrono::minutes answer_lasts{5};
constexpr std::chrono::seconds refusal_lasts{5};
constexpr std::chrono::seconds failure_lasts{1};

Error waiting(const std::string& why) {
    return {ErrorCode::io_error, "The schema registry " + why};
}

Result<KnownSchema> understand(Result<core::WebReply> result, const std::string& asked, KnownSchema known) {
    if (!result) return waiting(std::string{"does not answer: "} + result.error().what());
    const auto& reply = result.value();
    const auto said =
        std::to_string(reply.status) + " for " + core::printable(asked) + ": " + core::printable(reply.body);
    Arena arena{1024};
    const Node* answer = nullptr;
    try {
        answer = &JsonParser{}.parse(reply.body, arena);
    } catch (const Error&) {
        return waiting("answers " + said + " That is not JSON, so check its URL.");
    }
    // A 404 without one of the registry's longer codes is a wrong URL, and no fault of the record.
    const auto* code = answer->find("error_code");
    if ((reply.status == 404 && code != nullptr && code->text.size() > 3) || reply.status == 409 ||
        reply.status == 422) {
        return Error{ErrorCode::bad_record, "the schema registry answers " + said};
    }
    if (reply.status != 200) return waiting("answers " + said + " Check its URL and login.");
    try {
        const auto* type = answer->find("schemaType");
        if (type != nullptr && type->text != "AVRO") throw_bad_record("its schema in the registry is not Avro.");
        const auto* id = answer->find("id");
        const auto* text = answer->find("schema");
        if (const auto number = id != nullptr ? number_in(*id) : std::nullopt; number >= 0 && number <= UINT32_MAX) {
            known.id = static_cast<std::uint32_t>(*number);
        }
        if (!known.schema && text != nullptr) known.schema = std::make_shared<const Schema>(text->text);
    } catch (const Error& error) {
        return error;
    }
    if (!known.schema || !known.id) return waiting("answers with no schema or no id. Check its URL.");
    return known;
}

}  // namespace

KnownSchema Registry::by_id(std::uint32_t id) {
    const auto path = "/schemas/ids/" + std::to_string(id);
    return ask(path, [&] { return core::WebRequest{.path = path}; }, {.id = id});
}

KnownSchema Registry::latest(const std::string& subject) {
    const auto path = [&] { return "/subjects/" + core::url_encoded(subject) + "/versions/latest"; };
    return ask("the subject " + subject, [&] { return core::WebRequest{.path = path()}; }, {});
}

KnownSchema Registry::enter(const std::string& subject, const std::shared_ptr<const Schema>& schema) {
    const auto request = [&] {
        std::string body = R"({"schema":)";
        write_json({.kind = Kind::text, .text = schema->text()}, body);
        return core::WebRequest{"POST", "/subjects/" + core::url_encoded(subject) + "/versions", body + '}'};
    };
    return ask("a new schema of " + subject + ' ' + std::to_string(schema->digest()), request, {schema});
}

KnownSchema Registry::ask(const std::string& key, const std::function<core::WebRequest()>& request, KnownSchema known) {
    if (!client_)
        throw_bad_record("it needs a schema registry. Add one to the Kafka cluster, as registry: {url: ...}.");
    if (entries_.size() >= most_entries && !entries_.contains(key)) entries_.clear();
    auto& [awaited, answer, ask_at] = entries_[key];
    if (const auto reply = awaited) {
        const std::scoped_lock lock{reply->mutex};
        if (reply->result) {
            auto fresh = understand(std::move(*reply->result), key, std::move(known));
            const bool refused = !fresh && fresh.error().code() != ErrorCode::io_error;
            ask_at = Clock::now() + (fresh ? answer_lasts : refused ? refusal_lasts : failure_lasts);
            // An old answer serves while the registry is away.
            if (fresh || refused || !answer || !*answer) answer = std::move(fresh);
            awaited.reset();
        }
    } else if (Clock::now() >= ask_at) {
        awaited = std::make_shared<Reply>();
        client_->call(request(), [later = awaited](Result<core::WebReply> result) {
            const std::scoped_lock lock{later->mutex};
            later->result.emplace(std::move(result));
        });
        // An old refusal must not cost a record that would now pass.
        if (answer && !*answer && answer->error().code() != ErrorCode::io_error) answer.reset();
    }
    if (!answer) throw waiting("has not answered yet.");
    return answer->value();
}

}  // namespace s2s::records
