#include "server/http/certificate.hpp"

#include "system/errors.hpp"
#include "system/file.hpp"
#include "system/hash.hpp"
#include "system/network/address.hpp"
#include "system/text.hpp"

#include <fmt/core.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

namespace crosstune::http {
namespace {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

void require(bool succeeded) {
    if (!succeeded) {
        throw Error("cannot make a certificate: " + tls_fault());
    }
}

void add_extension(X509* certificate, int kind, const std::string& value) {
    X509V3_CTX context;
    X509V3_set_ctx(&context, certificate, certificate, nullptr, nullptr, 0);
    const Owned<X509_EXTENSION> extension(
        X509V3_EXT_conf_nid(nullptr, &context, kind, value.c_str()), X509_EXTENSION_free);
    require(extension && X509_add_ext(certificate, extension.get(), -1) == 1);
}

Owned<X509> signed_by_itself(EVP_PKEY* key, const std::vector<std::string>& hosts) {
    constexpr long day_s = 24 * 3600;
    Owned<X509> made(X509_new(), X509_free);
    X509* certificate = made.get();
    require(certificate != nullptr);
    // Browsers refuse two certificates with one issuer and serial number.
    const std::string title = "crosstune " + random_hex(16);
    X509_NAME* name = X509_get_subject_name(certificate);
    require(X509_set_version(certificate, X509_VERSION_3) == 1 &&
            ASN1_INTEGER_set(X509_get_serialNumber(certificate), 1) == 1 &&
            X509_gmtime_adj(X509_getm_notBefore(certificate), -day_s) != nullptr &&
            X509_gmtime_adj(X509_getm_notAfter(certificate), 3653 * day_s) != nullptr &&
            X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC,
                                       reinterpret_cast<const unsigned char*>(title.c_str()), -1,
                                       -1, 0) == 1 &&
            X509_set_issuer_name(certificate, name) == 1 && X509_set_pubkey(certificate, key) == 1);
    std::vector<std::string> names;
    for (const std::string& host : hosts) {
        names.push_back((is_ip_address(host) ? "IP:" : "DNS:") + host);
    }
    add_extension(certificate, NID_subject_alt_name, join(names, ","));
    // Whoever trusts it trusts this server, and nothing else that its key might sign.
    add_extension(certificate, NID_basic_constraints, "critical,CA:FALSE");
    add_extension(certificate, NID_ext_key_usage, "serverAuth");
    add_extension(certificate, NID_subject_key_identifier, "hash");
    require(X509_sign(certificate, key, EVP_sha256()) > 0);
    return made;
}

/// What `write` puts into a BIO.
template <class Write>
std::string text_of(Write write) {
    const Owned<BIO> memory(BIO_new(BIO_s_mem()), BIO_free_all);
    require(memory && write(memory.get()) == 1);
    char* text = nullptr;
    const long size = BIO_get_mem_data(memory.get(), &text);
    return {text, static_cast<std::size_t>(size)};
}

} // namespace

void ensure_certificate(const CertificateFiles& files, const std::vector<std::string>& hosts) {
    if (std::filesystem::exists(files.chain)) {
        return;
    }
    const Owned<EVP_PKEY> key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free);
    require(key != nullptr);
    const Owned<X509> certificate = signed_by_itself(key.get(), hosts);
    const std::string key_text = text_of([&](BIO* to) {
        return PEM_write_bio_PrivateKey(to, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
    });
    // The key comes first, so that a crash leaves no certificate without one.
    write_file(files.key, key_text, Durability::on_disk, 0600);
    write_file(files.chain,
               text_of([&](BIO* to) { return PEM_write_bio_X509(to, certificate.get()); }),
               Durability::on_disk);
}

Certificate::Certificate(const CertificateFiles& files) : context_(make_tls_context()) {
    // Or OpenSSL would wait for someone to type the passphrase.
    SSL_CTX_set_default_passwd_cb(context_.get(), [](char*, int, int, void*) { return -1; });
    if (SSL_CTX_use_certificate_chain_file(context_.get(), files.chain.c_str()) != 1) {
        throw InputError(fmt::format("{}: cannot be read as a certificate in PEM ({})",
                                     files.chain.string(), tls_fault()));
    }
    if (SSL_CTX_use_PrivateKey_file(context_.get(), files.key.c_str(), SSL_FILETYPE_PEM) != 1 ||
        SSL_CTX_check_private_key(context_.get()) != 1) {
        throw InputError(
            fmt::format("{}: cannot be read as the key of {}, in PEM with no passphrase ({})",
                        files.key.string(), files.chain.string(), tls_fault()));
    }
}

std::string Certificate::fingerprint() const {
    return fingerprint_of(SSL_CTX_get0_certificate(context_.get()));
}

bool Certificate::is_for(const std::string& host) const {
    return X509_check_host(SSL_CTX_get0_certificate(context_.get()), host.data(), host.size(), 0,
                           nullptr) == 1;
}

void Certificate::serve(Channel& channel) const {
    SSL_set_accept_state(channel.start_tls(context_));
}

} // namespace crosstune::http
