// Hashes of machine code that stay the same when the linker moves it.
#pragma once

#include <cstdint>
#include <string_view>

namespace crosstune::preload {

/// FNV-1a.
constexpr std::uint64_t hash_text(std::string_view text, std::uint64_t hash = 0xCBF29CE484222325) {
    for (const char letter : text) {
        hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001B3;
    }
    return hash;
}

constexpr std::uint64_t hash_both(std::uint64_t first, std::uint64_t second) {
    const std::uint64_t mixed = (first ^ (first >> 29)) * 0xBF58476D1CE4E5B9 + second;
    return mixed ^ (mixed >> 32);
}

struct CodeSummary {
    std::uint64_t hash = 0;
    /// It may reach the module's thread-local data, which is what `threadprivate` becomes.
    bool has_thread_local_data = false;
};

/// Of the function that holds the address, and of those in its module that it reaches through up
/// to `depth` calls. Addresses are left out on x86-64 only. Not for several threads at once.
CodeSummary summarise_code(const void* address, int depth);

} // namespace crosstune::preload
