// Application and architectural efficiency: implementations of one problem against a baseline.
//
// Implementations and platforms keep the order in which they first appear. A pair that is not
// listed is unsupported, and of a pair listed twice the higher value counts. A value that is not
// positive and finite, or a platform in two device classes, is an InputError.
#pragma once

#include "schema/reports/scores.hpp"

namespace crosstune::analysis {

/// Against the best of those given on each platform, so one more can lower the others' scores.
ScoreReport score_against_best(const std::vector<Performance>& performances);

/// Over the platforms that `name` supports. Throws InputError if there are none.
ScoreReport score_against_implementation(const std::vector<Performance>& performances,
                                         const std::string& name);

/// Over exactly the platforms of `by_platform`, also those that no implementation lists, so that
/// one more implementation changes neither mean of another.
ScoreReport score_against_values(const std::vector<Performance>& performances,
                                 const std::map<std::string, double>& by_platform,
                                 std::string baseline_name);

/// One efficiency for each platform; nothing where it is unsupported.
Means means_of(const std::vector<std::optional<double>>& efficiencies);

} // namespace crosstune::analysis
