// How a platform's settings are compared with its best. Matrices and advice ask only this, so they
// are the same for results that were swept and for those that were imported.
#pragma once

#include "schema/reports/reports.hpp"
#include "tuner/space/translation.hpp"

#include <functional>

namespace crosstune::analysis {

/// How some settings do on a platform.
struct Comparison {
    /// The best's cost over theirs: 0 if they fail, and nothing if they have not run.
    std::optional<double> ratio;
    std::optional<Interval> interval;
    /// Why they fail, or could not have run.
    std::optional<std::string> reason;
};

inline Comparison failed_comparison(Status status, const std::string& message) {
    return {.ratio = 0, .reason = to_text(status) + ": " + message};
}

/// How one platform's best and near-ties do on another.
struct Transfer {
    Comparison best;
    std::optional<Interval> near_tie_range;
};

/// One platform's results for a kernel and problem, with the rule that compares them. Settings in
/// strings are as `encode` gives them, since imported ones come in millions.
class ComparisonRule {
public:
    virtual ~ComparisonRule() = default;

    /// What another platform's settings come to here.
    [[nodiscard]] virtual space::Translation carry(const Settings& settings) const = 0;
    /// Whether `carry` is sure to change none of the source's settings.
    [[nodiscard]] virtual bool keeps_all_of(const ComparisonRule& /*source*/) const {
        return false;
    }
    /// Of settings that were carried here. Without `details`, only the ratio need be set.
    [[nodiscard]] virtual Comparison compare(const std::string& settings, bool details) const = 0;
    virtual void for_each_near_tie(const std::function<void(const std::string&)>& visit) const = 0;
    /// What `compute_transfer` gives. A rule may have it stored.
    [[nodiscard]] virtual Transfer transfer_from(const ComparisonRule& source) const;

    std::string platform;
    std::optional<Settings> best;
    /// Nothing for a best that has another objective and no time.
    std::optional<double> best_time_ns;
};

/// Both must have a best.
Transfer compute_transfer(const ComparisonRule& source, const ComparisonRule& destination);

} // namespace crosstune::analysis
