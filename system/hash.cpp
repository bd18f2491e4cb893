#include "system/hash.hpp"

#include "system/errors.hpp"

#include <fmt/ranges.h>
#include <openssl/evp.h>
#include <openssl/rand.h>

#include <array>

namespace crosstune::inline system {
namespace {

using Digest = std::array<unsigned char, 32>;

std::string to_hex(const Digest& digest) {
    std::array<std::uint64_t, 4> words{};
    for (std::size_t i = 0; i < digest.size(); ++i) {
        words[i / 8] = words[i / 8] << 8 | digest[i];
    }
    return fmt::format("{:016x}", fmt::join(words, ""));
}

} // namespace

std::string sha256(std::string_view bytes) {
    Digest digest{};
    // Finding the algorithm takes longer than hashing a short text.
    static const EVP_MD* const algorithm = EVP_MD_fetch(nullptr, "SHA256", nullptr);
    if (algorithm == nullptr ||
        EVP_Digest(bytes.data(), bytes.size(), digest.data(), nullptr, algorithm, nullptr) != 1) {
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
