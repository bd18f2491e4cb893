#include "tuner/exchange/measure.hpp"

#include "system/text.hpp"
#include "tuner/exchange/spelling.hpp"

#include <algorithm>
#include <cctype>

namespace crosstune::exchange {
namespace {

constexpr std::string_view costs = "time times runtime walltime elapsed duration latency cycles "
                                   "energy joule joules power watts edp slowdown cost loss";

bool is_time_unit(const std::string& word) {
    return is_one_of(word, "s sec secs second seconds ms msec millisecond milliseconds us usec "
                           "\u03bcs microseconds ns nanoseconds minute minutes hour hours");
}

/// `GB/s`, `ns per day`, `gb_s`, `GFLOP/J`; but in `time/ms` the slash only gives the unit.
bool is_rate(const Words& words) {
    const auto unit = std::ranges::adjacent_find(words, [](const auto& a, const auto& b) {
        return is_one_of(a, "per kb mb gb tb kib mib gib tib flop mflop gflop tflop") &&
               (is_time_unit(b) || is_one_of(b, "min h day cycle w watt j joule"));
    });
    return unit != words.end() && !has_any({words.begin(), unit}, costs);
}

/// The `D` of `TotalDuration`, and not the `B` of `GiB` or the `M` of `OpenMP`.
bool starts_a_word(std::string_view text, std::size_t at) {
    const auto is = [text](int (*test)(int), std::size_t i) {
        return i < text.size() && test(static_cast<unsigned char>(text[i])) != 0;
    };
    return at > 0 && is(::islower, at - 1) && is(::isupper, at) && is(::islower, at + 1);
}

} // namespace

Words words_of(std::string_view heading) {
    std::string spaced;
    for (std::size_t i = 0; i < heading.size(); ++i) {
        spaced.append(starts_a_word(heading, i) ? " " : "").push_back(heading[i]);
    }
    std::string plain;
    for (const char c : name_key(spaced)) {
        const auto byte = static_cast<unsigned char>(c);
        plain += c == '/' ? " per " : std::string{std::isalnum(byte) != 0 || byte > 127 ? c : ' '};
    }
    Words words = split(plain, ' ');
    std::erase(words, "");
    return words;
}

bool is_one_of(std::string_view word, std::string_view choices) {
    for (std::size_t begin = 0; begin < choices.size();) {
        const std::size_t end = std::min(choices.find(' ', begin), choices.size());
        if (choices.substr(begin, end - begin) == word) {
            return true;
        }
        begin = end + 1;
    }
    return false;
}

bool has_any(const Words& words, std::string_view choices) {
    return std::ranges::any_of(words, [&](const auto& word) { return is_one_of(word, choices); });
}

std::optional<Better> better_by_heading(std::string_view heading) {
    Words words = words_of(heading);
    if (is_rate(words) || is_efficiency_heading(heading) ||
        (has_any(words, "efficiency") && has_any(words, costs))) {
        return Better::higher;
    }
    // `time per GFLOP` is a time.
    if (const auto per = std::ranges::find(words, "per"); has_any({words.begin(), per}, costs)) {
        words.erase(per, words.end());
    }
    const bool higher =
        has_any(words, "higher flops mflops gflops tflops pflops gops tops "
                       "throughput bandwidth speedup mbps gbps gbs fps mlups glups");
    const bool lower = std::ranges::any_of(words, is_time_unit) || has_any(words, costs) ||
                       has_any(words, "lower");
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

} // namespace crosstune::exchange
