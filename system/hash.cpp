#include "system/hash.hpp"

#include "system/errors.hpp"

#include <fmt/ranges.h>
#include <openssl/evp.h>
#include <openssl/rand.h>

#include <array>

namespace crosstune::inline system {
namespace {

using Digest = std::array<unsigned char, 32>;

std::string to_hex(const Digest& digest) { return fmt::format("{:02x}", fmt::join(digest, "")); }

} // namespace

std::string sha256(std::string_view bytes) {
    Digest digest{};
    if (EVP_Digest(bytes.data(), bytes.size(), digest.data(), nullptr, EVP_sha256(), nullptr) !=
        1) {
        throw Error("OpenSSL could not compute SHA-256");
    }
    return to_hex(digest);
}

FieldHash& FieldHash::add(std::string_view field) {
    fields_ += sha256(field);
    return *this;
}

std::string FieldHash::hex(std::size_t digits) const { return sha256(fields_).substr(0, digits); }

std::string random_hex(std::size_t digits) {
    Digest bytes{};
    if (RAND_bytes(bytes.data(), static_cast<int>(bytes.size())) != 1) {
        throw Error("OpenSSL could not supply random bytes");
    }
    return to_hex(bytes).substr(0, digits);
}

} // namespace crosstune::inline system
