// Performance portability scores, as the routes and `--json` give them.
#pragma once

#include "schema/reports/reports.hpp"

namespace crosstune::inline schema {

struct Performance {
    std::string implementation;
    std::string platform;
    /// Higher is better; nothing means unsupported.
    std::optional<double> value;
    /// "cpu", "gpu" or empty.
    std::string device_class;
};

struct Coverage {
    std::int64_t supported = 0;
    std::int64_t platforms = 0;
};

struct Means {
    /// The arithmetic mean over the supported platforms; 0 if there are none.
    double score = 0;
    /// The harmonic mean; 0 if any platform is unsupported.
    double harmonic = 0;
    Coverage coverage;
};

struct ImplementationScore : Means {
    std::string name;
    /// Empty unless the input names its problems.
    std::string problem;
    /// For each of the report's platforms; nothing where unsupported. Above 1 where the
    /// implementation beats a fixed baseline.
    std::map<std::string, std::optional<double>> efficiency;
    std::map<std::string, Means> by_class;
};

struct ScoreReport {
    /// In words.
    std::string baseline;
    /// The platforms that the means cover.
    std::vector<std::string> platforms;
    std::vector<ImplementationScore> implementations;
    /// Platforms left out because the baseline has no value there.
    std::vector<std::string> without_baseline;
    /// Of the platforms whose class is known.
    std::map<std::string, std::string> device_classes;
};

/// One implementation's portability efficiency. Its JSON has the matrix's keys at the top level.
struct PortabilityScore {
    std::string name;
    std::string problem;
    MatrixReport matrix;
    /// Over the cells; 0 if any failed or is missing.
    double harmonic = 0;
};

struct PortabilityReport {
    /// In words.
    std::string baseline;
    std::vector<PortabilityScore> implementations;
};

} // namespace crosstune::inline schema
