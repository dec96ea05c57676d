#include "net/certificate.hpp"

#include <s2s/core/text.hpp>

#include "net/credentials.hpp"
#include "net/openssl.hpp"

#include <arpa/inet.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <array>
#include <ctime>

namespace s2s::core {
namespace {

template <class Print>
std::string printed(Print print) {
    const OwnedBio memory{BIO_new(BIO_s_mem())};
    print(memory.get());
    char* data = nullptr;
    const auto size = BIO_get_mem_data(memory.get(), &data);
    return {data, data + size};
}

std::string as_nifi_writes(const X509_NAME* name) {
    constexpr auto style =
        (XN_FLAG_RFC2253 & ~XN_FLAG_SEP_MASK & ~ASN1_STRFLGS_ESC_MSB) | XN_FLAG_SEP_CPLUS_SPC | ASN1_STRFLGS_ESC_QUOTE;
    return printed([&](BIO* out) { X509_NAME_print_ex(out, name, 0, style); });
}

std::string identity_of(const X509_NAME* name) {
    constexpr std::size_t longest = 1000;
    return printable(as_nifi_writes(name), longest);
}

std::vector<std::string> names_of(const X509& certificate) {
    const Owned<GENERAL_NAMES, GENERAL_NAMES_free> entries{
        static_cast<GENERAL_NAMES*>(X509_get_ext_d2i(&certificate, NID_subject_alt_name, nullptr, nullptr))};
    std::vector<std::string> names;
    for (int index = 0; index < sk_GENERAL_NAME_num(entries.get()); ++index) {
        int type = 0;
        const auto* value = static_cast<const ASN1_STRING*>(
            GENERAL_NAME_get0_value(sk_GENERAL_NAME_value(entries.get(), index), &type));
        if (type != GEN_DNS && type != GEN_IPADD) continue;
        const std::string_view bytes{reinterpret_cast<const char*>(ASN1_STRING_get0_data(value)),
                                     static_cast<std::size_t>(ASN1_STRING_length(value))};
        std::array<char, INET6_ADDRSTRLEN> address{};
        if (type == GEN_DNS) {
            names.push_back(printable(bytes));
        } else if (bytes.size() == sizeof(in_addr) || bytes.size() == sizeof(in6_addr)) {
            const int family = bytes.size() == sizeof(in_addr) ? AF_INET : AF_INET6;
            names.emplace_back(inet_ntop(family, bytes.data(), address.data(), address.size()));
        }
    }
    return names;
}

std::string fingerprint_of(const X509& certificate) {
    std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
    unsigned size = 0;
    X509_digest(&certificate, EVP_sha256(), digest.data(), &size);
    std::array<char, std::size_t{3} * EVP_MAX_MD_SIZE> hex{};
    OPENSSL_buf2hexstr_ex(hex.data(), hex.size(), nullptr, digest.data(), size, ':');
    return hex.data();
}

}  // namespace

Certificate describe(const X509& certificate) {
    const auto* expiry = X509_get0_notAfter(&certificate);
    std::tm time{};
    ASN1_TIME_to_tm(expiry, &time);
    std::array<char, sizeof "2030-01-31T12:00:00Z"> not_after{};
    std::ignore = std::strftime(not_after.data(), not_after.size(), "%Y-%m-%dT%H:%M:%SZ", &time);
    int days = 0;
    int seconds = 0;
    ASN1_TIME_diff(&days, &seconds, nullptr, expiry);
    return {.pem = printed([&](BIO* out) { PEM_write_bio_X509(out, &certificate); }),
            .subject = identity_of(X509_get_subject_name(&certificate)),
            .issuer = identity_of(X509_get_issuer_name(&certificate)),
            .names = names_of(certificate),
            .sha256 = fingerprint_of(certificate),
            .not_after = not_after.data(),
            .days_left = seconds < 0 ? days - 1 : days};
}

std::optional<Certificate> own_certificate(const TlsOptions& options) {
    const auto own = load_identity(options);
    if (!own.key) return std::nullopt;
    return describe(*own.certificates.front());
}

std::string presented_identity(const SSL& session) {
    const auto* leaf = SSL_get0_peer_certificate(&session);
    return leaf == nullptr ? "" : as_nifi_writes(X509_get_subject_name(leaf));
}

std::vector<Certificate> presented_chain(const SSL& session) {
    const auto* presented = SSL_get_peer_cert_chain(&session);
    std::vector<Certificate> chain;
    for (int index = 0; index < sk_X509_num(presented); ++index) {
        chain.push_back(describe(*sk_X509_value(presented, index)));  // NOLINT(performance-inefficient-*)
    }
    return chain;
}

}  // namespace s2s::core
