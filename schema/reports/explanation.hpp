// Which parameters matter on each platform.
#pragma once

#include "schema/value.hpp"

#include <optional>
#include <vector>

namespace crosstune::inline schema {

/// What was measured with one value of a parameter.
struct ValueOutcome {
    /// Nothing for imported settings that lack the parameter.
    std::optional<Value> value;
    std::int64_t points = 0;
    std::int64_t failed = 0;
    /// Of the fastest point with this value, as a share of the platform's fastest.
    double best_efficiency = 0;
};

struct ParameterEffect {
    std::string name;
    /// Its share of the variation in efficiency, its interactions included. A platform's shares
    /// sum to 1. Nothing where the measurements do not support an answer.
    std::optional<double> importance;
    /// How many values were measured. `values` lists at most 64, those with the best efficiency.
    std::int64_t distinct_values = 0;
    std::vector<ValueOutcome> values;
};

struct PlatformExplanation {
    std::string platform;
    /// Distinct settings measured.
    std::int64_t points = 0;
    std::int64_t failed = 0;
    /// Every combination of the values was measured, so no model was needed.
    bool exact = false;
    /// The share of the variance that the model predicts at points which it has not seen.
    std::optional<double> fit;
    /// Why there are no importances.
    std::optional<std::string> reason;
    /// Those with more than one value, the most important first.
    std::vector<ParameterEffect> parameters;
};

struct ExplanationReport {
    std::string kernel;
    std::string version;
    Problem problem;
    std::vector<PlatformExplanation> platforms;
};

} // namespace crosstune::inline schema
