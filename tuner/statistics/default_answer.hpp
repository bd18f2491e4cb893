// Where the default settings give the answer, a variant that differs may be the one that is right.
#pragma once

#include "schema/value.hpp"

#include <optional>
#include <vector>

namespace crosstune::statistics {

/// How a variant's output differs from the default's.
struct Difference {
    /// The first array that differs.
    std::string array;
    /// Elements that the variant writes, and the default leaves unwritten or as they were.
    std::int64_t added = 0;
    /// Elements for which both compute a number.
    std::int64_t other_values = 0;
    /// It leaves out elements that the default writes, or gives only zeros, or gives no number.
    bool is_incomplete = false;
    /// The least that would pass `other_values`.
    double rtol_needed = 0;
    /// It is so near that rounding, or a few terms that either lacks, can be the cause.
    bool is_close = false;
    /// Sums of the differences with random signs, so that two outputs are about as far apart as
    /// their sums are.
    std::vector<double> sums;
};

/// `is_close` holds up to this many times the tolerance.
inline constexpr double rounding_margin = 100;

/// A variant that was rejected, run twice more.
struct Dissent {
    Settings settings;
    Difference first;
    Difference second;
};

/// Why the default cannot be taken as the answer, or nothing if it can. `agreeing` variants give
/// its output, itself included, and each of `dissents` stands for `weight` that were rejected.
std::optional<std::string> doubt_about_default(const Settings& usual, std::int64_t agreeing,
                                               std::vector<Dissent> dissents, double weight);

} // namespace crosstune::statistics
