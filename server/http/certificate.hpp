// The server's side of TLS.
#pragma once

#include "system/network/channel.hpp"

#include <filesystem>
#include <vector>

namespace crosstune::http {

/// Both are PEM.
struct CertificateFiles {
    /// The server's certificate, then any that lead from it to a root.
    std::filesystem::path chain;
    std::filesystem::path key;
};

/// Unless the chain's file exists, makes a key and a certificate that signs itself, for these
/// names and addresses.
void ensure_certificate(const CertificateFiles& files, const std::vector<std::string>& hosts);

/// A loaded chain with its key, which every connection is served with.
class Certificate {
public:
    /// Throws InputError.
    explicit Certificate(const CertificateFiles& files);

    [[nodiscard]] std::string fingerprint() const;
    [[nodiscard]] bool is_for(const std::string& host) const;
    /// The channel is then to shake hands.
    void serve(Channel& channel) const;

private:
    TlsContext context_;
};

} // namespace crosstune::http
