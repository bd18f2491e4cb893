// The tarball's OpenSSL would look for root certificates and for its configuration in the folder
// that it was built in, which on a node is absent or anyone's. The linker puts these in its place.
// SSL_CERT_FILE and SSL_CERT_DIR still come first.
#include <unistd.h>

#include <initializer_list>

extern "C" {

const char* __wrap_X509_get_default_cert_file() {
    // Red Hat and its kin, then SUSE.
    for (const char* file : {"/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem"}) {
        if (::access(file, R_OK) == 0) {
            return file;
        }
    }
    return "/etc/ssl/certs/ca-certificates.crt";
}

const char* __wrap_X509_get_default_cert_dir() { return "/etc/ssl/certs"; }

/// The folder of openssl.cnf. The node's own is written for another version of OpenSSL.
const char* __wrap_X509_get_default_cert_area() { return "/etc/crosstune"; }
}
