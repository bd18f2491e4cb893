#include "tuner/scores/measure.hpp"

#include "schema/text.hpp"

#include <algorithm>
#include <cctype>

namespace crosstune {
namespace {

using Words = std::vector<std::string>;

/// In lower case, with `per` for a slash.
Words words_of(std::string_view heading) {
    std::string spaced;
    for (const char c : lower_case(heading)) {
        const auto byte = static_cast<unsigned char>(c);
        spaced += c == '/' ? " per " : std::string{std::isalnum(byte) != 0 || byte > 127 ? c : ' '};
    }
    Words words = split(spaced, ' ');
    std::erase(words, "");
    return words;
}

bool is_one_of(const std::string& word, std::string_view choices) {
    return contains(split(choices, ' '), word);
}

bool has_any(const Words& words, std::string_view choices) {
    return std::ranges::any_of(words, [&](const auto& word) { return is_one_of(word, choices); });
}

bool is_time_unit(const std::string& word) {
    return is_one_of(word, "s sec secs second seconds ms msec millisecond milliseconds us usec "
                           "\u00b5s \u03bcs microseconds ns nanoseconds minute minutes hour hours");
}

/// `GB/s`, `ns per day`, `gb_s`
bool is_rate(const Words& words) {
    return std::ranges::adjacent_find(words, [](const std::string& a, const std::string& b) {
               return is_one_of(a, "per kb mb gb tb kib mib gib tib flop mflop gflop tflop") &&
                      (is_time_unit(b) || is_one_of(b, "min h day cycle"));
           }) != words.end();
}

} // namespace

std::optional<Better> better_by_heading(std::string_view heading) {
    const Words words = words_of(heading);
    if (is_rate(words) || is_efficiency_heading(heading)) {
        return Better::higher;
    }
    const bool higher = has_any(words, "higher flops mflops gflops tflops pflops throughput "
                                       "bandwidth speedup mbps gbps gbs fps mlups glups");
    const bool lower = std::ranges::any_of(words, is_time_unit) ||
                       has_any(words, "lower time times runtime walltime elapsed duration latency "
                                      "cycles energy joules slowdown");
    return higher == lower ? std::nullopt : std::optional(higher ? Better::higher : Better::lower);
}

bool is_efficiency_heading(std::string_view heading) {
    const Words words = words_of(heading);
    return has_any(words, "eff efficiency") &&
           std::ranges::all_of(words, [](const std::string& word) {
               return is_one_of(word, "eff efficiency app application arch architectural "
                                      "portability performance percent");
           });
}

bool is_measure_heading(std::string_view heading) {
    const Words words = words_of(heading);
    return (better_by_heading(heading) || has_any(words, "fom value performance perf result")) &&
           !has_any(words, "std stddev stdev sd deviation error err variance compile build");
}

bool is_peak_heading(std::string_view heading) {
    const Words words = words_of(heading);
    return has_any(words, "peak roofline") && !has_any(words, "of memory rss power");
}

} // namespace crosstune
