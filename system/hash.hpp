#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace crosstune::inline system {

/// SHA-256, in hexadecimal.
std::string sha256(std::string_view bytes);

/// Hashes a sequence of fields, such that no two sequences read alike.
class FieldHash {
public:
    FieldHash& add(std::string_view field);
    [[nodiscard]] std::string hex(std::size_t digits = 64) const;

private:
    std::string fields_;
};

/// From the system's secure generator.
std::string random_hex(std::size_t digits);

} // namespace crosstune::inline system
