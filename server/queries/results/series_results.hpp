// What the reports need of a series. Swept results are compared by the paired samples of a round,
// and imported ones by their plain costs; `results_of` is where that is chosen.
#pragma once

#include "server/queries/results/points.hpp"
#include "server/store/kernels.hpp"
#include "server/store/measurements.hpp"
#include "tuner/analysis/advice/efficiency_table.hpp"
#include "tuner/analysis/comparison.hpp"

namespace crosstune::queries {

class SeriesResults : public analysis::ComparisonRule {
public:
    /// The best and its figures, without what names the kernel and the platform.
    [[nodiscard]] virtual std::optional<BestReport> best_figures() const = 0;
    /// By an objective other than time, if the results have one. There must be a best.
    [[nodiscard]] virtual std::optional<double> best_objective_cost() const = 0;
    /// In the order in which they were first measured.
    [[nodiscard]] virtual std::vector<MeasuredPoint> points() const = 0;
    /// Fills a column with all that was measured. There must be a best.
    virtual void fill(analysis::EfficiencyTable& table, std::size_t column) const = 0;
    /// `compare` for some of what was measured, as settings and ratios: all of these that ran, and
    /// any others that it takes no search of the measurements to give. There must be a best.
    [[nodiscard]] virtual std::map<std::string, double>
    ratios(const std::vector<std::string>& wanted) const = 0;
    [[nodiscard]] virtual bool forbids(const Settings& /*settings*/) const { return false; }
    /// How many settings there are; 0 if that is not known.
    [[nodiscard]] virtual std::int64_t space_size() const = 0;
};

std::unique_ptr<SeriesResults> swept_results(store::Connection& db,
                                             const store::StoredKernel& stored,
                                             const store::Series& series);
std::unique_ptr<SeriesResults> imported_results(store::Connection& db, const store::Series& series);

/// The arguments must outlive what it returns.
inline std::unique_ptr<SeriesResults>
results_of(store::Connection& db, const store::StoredKernel& stored, const store::Series& series) {
    return stored.is_imported() ? imported_results(db, series) : swept_results(db, stored, series);
}

} // namespace crosstune::queries
