#pragma once

#include <utility>

namespace crosstune::lookup {

/// How some settings do over the platforms where they were measured.
struct EfficiencySum {
    int failures = 0;
    double sum = 0;

    void add(double efficiency) {
        failures += efficiency == 0 ? 1 : 0;
        sum += efficiency;
    }

    [[nodiscard]] EfficiencySum without(double efficiency) const {
        return {failures - (efficiency == 0 ? 1 : 0), sum - efficiency};
    }

    /// The most portable settings have the highest: they fail nowhere, and have the best mean,
    /// where a platform that has not run them counts as 0.
    [[nodiscard]] std::pair<bool, double> portability() const { return {failures == 0, sum}; }
};

} // namespace crosstune::lookup
