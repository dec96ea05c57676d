#include "formats/json.hpp"
#include "steps/runner.hpp"

#include <s2s/core/base64.hpp>
#include <s2s/core/owned.hpp>
#include <s2s/core/text.hpp>

#include <openssl/evp.h>
#include <openssl/rand.h>

// `encrypt` and `decrypt`. A value becomes `s2s1:KEY_ID:BASE64` of a random nonce, its JSON under AES-GCM, and the tag.
// All before the base64 is authenticated too. Users store these, so another layout needs another prefix.

namespace s2s::records {
namespace {

constexpr std::string_view prefix = "s2s1:";
constexpr int nonce_size = 12;
constexpr int tag_size = 16;

unsigned char* bytes_of(std::string& text) {
    return reinterpret_cast<unsigned char*>(text.data());
}

class Key {
public:
    Key(const std::string& id, const std::string& encoded) : label_{std::string{prefix} + id + ':'} {
        auto key = core::from_base64(core::trim(encoded)).value_or("");
        if (id.empty() || id.find(':') != std::string::npos) refuse("a key's id cannot be empty or have a colon.");
        if (!core::is_utf8(id)) refuse("the key id " + core::in_quotes(id) + " is not UTF-8. Encode it as that.");
        if (key.size() != 16 && key.size() != 24 && key.size() != 32) {
            refuse("the key " + core::in_quotes(id) +
                   " is not 16, 24 or 32 bytes in base64. Make one with: openssl rand -base64 32");
        }
        const auto* cipher = EVP_get_cipherbyname(("aes-" + std::to_string(8 * key.size()) + "-gcm").c_str());
        require(context_ && EVP_CipherInit_ex(context_.get(), cipher, nullptr, bytes_of(key), nullptr, 1) == 1);
    }

    [[nodiscard]] const std::string& label() const noexcept { return label_; }

    std::string seal(std::string_view plain) {
        auto box = std::string(nonce_size, '\0').append(plain).append(tag_size, '\0');
        require(RAND_bytes(bytes_of(box), nonce_size) == 1 && transform(box, true));
        return label_ + core::to_base64(box);
    }

    /// Nothing, if it was altered or is not of this key.
    std::optional<std::string> open(std::string_view sealed) {
        auto box = core::from_base64(sealed.substr(label_.size())).value_or("");
        if (box.size() < nonce_size + tag_size || !transform(box, false)) return std::nullopt;
        return box.substr(nonce_size, box.size() - nonce_size - tag_size);
    }

private:
    static void require(bool worked) {
        if (!worked) throw Error{ErrorCode::io_error, "OpenSSL cannot do AES-GCM. Check its configuration."};
    }

    bool transform(std::string& box, bool encrypts) {
        auto* context = context_.get();
        auto* text = bytes_of(box) + nonce_size;
        const auto size = static_cast<int>(box.size()) - nonce_size - tag_size;
        int written = 0;
        return EVP_CipherInit_ex(context, nullptr, nullptr, nullptr, bytes_of(box), encrypts ? 1 : 0) == 1 &&
               EVP_CipherUpdate(context, nullptr, &written, bytes_of(label_), static_cast<int>(label_.size())) == 1 &&
               EVP_CipherUpdate(context, text, &written, text, size) == 1 &&
               (encrypts || EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_SET_TAG, tag_size, text + size) == 1) &&
               EVP_CipherFinal_ex(context, text + size, &written) == 1 &&
               (!encrypts || EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_GET_TAG, tag_size, text + size) == 1);
    }

    std::string label_;
    core::Owned<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free> context_{EVP_CIPHER_CTX_new()};
};

class CipherRunner : public Runner {
public:
    CipherRunner(const std::vector<std::string>& fields, bool optional)
        : fields_{fields.begin(), fields.end()}, optional_{optional} {
        uses_fields = true;
        if (fields_.empty()) refuse("needs fields, as in fields: [$.account].");
    }

    Otherwise apply(Record& record) final {
        for (const auto& field : fields_) {
            const auto* value = field.find(*record.fields);
            // A path with a typing mistake would otherwise leave the real field in clear.
            if (value == nullptr && !optional_) {
                throw Error{ErrorCode::missing_value, field.shown() + " is missing. If it may be, set optional: true."};
            }
            if (is_absent(value)) continue;
            field.set(*record.fields, convert(*value, field, record.arena), record.arena);
            record.fields_changed = true;
        }
        return Otherwise::pass;
    }

private:
    virtual Node& convert(const Node& value, const Path& field, Arena& arena) = 0;

    std::vector<Path> fields_;
    bool optional_;
};

const std::string& key_of(const Encrypt& step) {
    if (step.keys.contains(step.key_id)) return step.keys.at(step.key_id);
    refuse("there is no key " + core::in_quotes(step.key_id) + ". Set key_id to one under \"keys\".");
}

class EncryptRunner final : public CipherRunner {
public:
    explicit EncryptRunner(const Encrypt& step)
        : CipherRunner{step.fields, step.optional}, key_{step.key_id, key_of(step)} {}

private:
    Node& convert(const Node& value, const Path&, Arena& arena) override {
        std::string plain;
        write_json(value, plain);
        return arena.make(Kind::text, arena.keep(key_.seal(plain)));
    }

    Key key_;
};

class DecryptRunner final : public CipherRunner {
public:
    explicit DecryptRunner(const Decrypt& step) : CipherRunner{step.fields, step.optional} {
        for (const auto& [id, key] : step.keys) keys_.emplace_back(id, key);
        if (keys_.empty()) refuse("there is no key. Add some under \"keys\".");
    }

private:
    Node& convert(const Node& value, const Path& field, Arena& arena) override {
        if (!value.text.starts_with(prefix)) throw_bad_record(field.shown() + " is not encrypted.");
        for (auto& key : keys_) {
            if (!value.text.starts_with(key.label())) continue;
            if (const auto plain = key.open(value.text)) return json_.parse(arena.keep(*plain), arena);
            throw_bad_record(field.shown() + " was altered, or its key is another of the same id.");
        }
        const auto id = value.text.substr(prefix.size(), value.text.find(':', prefix.size()) - prefix.size());
        throw_bad_record(field.shown() + " needs the key \"" + core::printable(id, 32) + R"(". Add it under "keys".)");
    }

    std::vector<Key> keys_;
    JsonParser json_;
};

}  // namespace

std::unique_ptr<Runner> make_runner(const Encrypt& step, const Setting&) {
    return std::make_unique<EncryptRunner>(step);
}

std::unique_ptr<Runner> make_runner(const Decrypt& step, const Setting&) {
    return std::make_unique<DecryptRunner>(step);
}

}  // namespace s2s::records
