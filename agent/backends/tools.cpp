#include "agent/backends/tools.hpp"

namespace crosstune::backends {
namespace {

/// A bijection of the word for each position, so one changed word always changes the sum.
constexpr const char* mixing = R"(
DEVICE unsigned long crosstune_mix(unsigned long word, unsigned long position) {
    word += position * 0x9E3779B97F4A7C15UL;
    word = (word ^ (word >> 30)) * 0xBF58476D1CE4E5B9UL;
    word = (word ^ (word >> 27)) * 0x94D049BB133111EBUL;
    return word ^ (word >> 31);
}
)";

/// Each block takes a contiguous part, and each of its threads leaves one sum.
constexpr const char* hashing = R"(
KERNEL void crosstune_hash(GLOBAL const unsigned long* words, unsigned long count,
                           GLOBAL unsigned long* sums) {
    const unsigned long part = count / BLOCKS + 1;
    const unsigned long end = (BLOCK + 1) * part < count ? (BLOCK + 1) * part : count;
    unsigned long sum = 0;
    for (unsigned long i = BLOCK * part + THREAD; i < end; i += THREADS) {
        sum += crosstune_mix(words[i], i);
    }
    sums[BLOCK * THREADS + THREAD] = sum;
}
)";

} // namespace

std::string mixing_function() { return mixing; }

Recipe device_tools(const char* dialect, std::vector<std::string> entries) {
    entries.insert(entries.begin(), "crosstune_hash");
    return {.units = {Unit{.kind = SourceKind::device,
                           .body = std::string(dialect) + mixing + hashing}},
            .entries = std::move(entries)};
}

} // namespace crosstune::backends
