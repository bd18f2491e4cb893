#include "schema/dependencies.hpp"
#include "schema/json/wire.hpp"
#include "server/queries/results/applications.hpp"
#include "server/queries/results/best.hpp"
#include "server/queries/results/rechecks.hpp"
#include "server/queries/results/result_rows.hpp"
#include "server/queries/results/series_results.hpp"
#include "server/store/dependencies.hpp"
#include "tuner/analysis/matrix.hpp"
#include "tuner/space/space.hpp"

#include <algorithm>
#include <cmath>

namespace crosstune::queries {
namespace {

constexpr std::size_t most_listed_files = 200;

/// A point has its latest status and its first time, so that finalists are not judged by other
/// samples than the rest.
void keep_first_time(MeasuredPoint& point, const MeasuredPoint& later) {
    if (later.status == Status::ok && (point.time_ns == 0 || point.status != Status::ok)) {
        point.time_ns = later.time_ns;
        point.cost = later.cost;
        point.costed_by = later.costed_by;
    }
    point.status = later.status;
    point.latest = later.latest;
    point.latest_ms = later.latest_ms;
}

class SweptResults final : public SeriesResults {
public:
    SweptResults(store::Connection& db, const store::StoredKernel& stored,
                 const store::Series& series)
        : db_(db), stored_(stored), series_(series),
          kernel_(kernel_on(stored.kernel, series.platform.backend)),
          results_(store::load_results(db, series)),
          figures_(exact_best(stored, series.problem, results_)) {
        platform = series.platform.name;
        best = analysis::has_sound_best(kernel_, series.problem, results_) ? results_.best
                                                                           : std::nullopt;
        best_time_ns = figures_ ? figures_->time_ns : std::nullopt;
    }

    space::Translation carry(const Settings& settings) const override {
        return space::translate(kernel_, series_.problem, series_.platform, settings);
    }

    bool keeps_all_of(const analysis::ComparisonRule& source) const override {
        return &dynamic_cast<const SweptResults&>(source).kernel_ == &kernel_ &&
               !space::has_equivalents(kernel_);
    }

    analysis::Comparison compare(const std::string& settings, bool /*details*/) const override {
        // Many platforms offer the same settings.
        const auto [known, is_new] = compared_.try_emplace(settings);
        if (is_new) {
            known->second = analysis::compare_paired(kernel_, series_.problem, results_,
                                                     store::settings_from(db_, settings));
        }
        return known->second;
    }

    std::map<std::string, double>
    ratios(const std::vector<std::string>& /*wanted*/) const override {
        std::map<std::string, double> found;
        for (const statistics::Pairing& pair : results_.pairings()) {
            if (!forbids(pair.other->settings)) {
                found[encode(pair.other->settings)] = pair.median_efficiency();
            }
        }
        for (const auto& [settings, failure] : results_.failures) {
            found[encode(settings)] = 0;
        }
        return found;
    }

    void for_each_near_tie(const std::function<void(const std::string&)>& visit) const override {
        for (std::size_t i = 0; figures_ && i < figures_->near_ties.size(); ++i) {
            visit(encode(figures_->near_ties[i]));
        }
    }

    std::optional<BestReport> best_figures() const override {
        std::optional<BestReport> report = figures_;
        if (report) {
            report->conversion = conversion_of(db_, series_, results_, *report);
            if (is_application(kernel_)) {
                report->application = application_report(db_, series_.id);
            }
            report->recheck = latest_recheck(db_, series_.id);
            report->stale = report->recheck && !report->recheck->checked_at;
            for (const auto& [key, version] : store::load_dependencies(db_, series_.id)) {
                if (key.starts_with(file_key) && report->node_files.size() < most_listed_files) {
                    report->node_files[key.substr(file_key.size())] = version;
                }
            }
        }
        return report;
    }

    std::optional<double> best_objective_cost() const override {
        std::optional<double> cost;
        if (stored_.kernel.objective.kind != Objective::Kind::time) {
            for_each_result(db_, stored_, series_, [&](const exchange::ResultRow& row) {
                cost = row.settings == best && row.objective_value > 0 ? row.cost() : cost;
            });
        }
        return cost;
    }

    std::vector<MeasuredPoint> points() const override {
        return load_points(db_, series_.id, {}, keep_first_time);
    }

    void fill(analysis::EfficiencyTable& table, std::size_t column) const override {
        const std::vector<std::pair<std::string, statistics::Cost>> costs = search_costs();
        // Costs from the search are set against the lowest of their own kind.
        double lowest = HUGE_VAL;
        for (const auto& [settings, cost] : costs) {
            lowest = std::min(lowest, cost.value_or(lowest));
        }
        const std::map<std::string, double> paired = ratios({});
        for (const auto& [settings, cost] : costs) {
            if (const auto ratio = paired.find(settings); ratio != paired.end()) {
                table.set(column, settings, {ratio->second});
            } else if (cost) {
                table.set(column, settings, {lowest / *cost, false});
            }
        }
    }

    bool forbids(const Settings& settings) const override {
        return space::broken_constraint(kernel_, series_.problem, settings).has_value();
    }

    std::int64_t space_size() const override {
        return db_.integer("SELECT space FROM series WHERE id = ?", series_.id);
    }

private:
    /// Of all that was measured and is not forbidden.
    std::vector<std::pair<std::string, statistics::Cost>> search_costs() const {
        std::vector<std::pair<std::string, statistics::Cost>> costs;
        if (results_.costs.signature().empty()) {
            // Where the cost is the time, the points need not all be held as settings.
            const bool may_forbid = !kernel_.constraints.empty() || !stored_.other_manifest.empty();
            for (MeasuredPoint& point : points()) {
                if (!may_forbid || !forbids(store::settings_from(db_, point.settings))) {
                    costs.emplace_back(std::move(point.settings),
                                       point.status == Status::ok
                                           ? results_.costs.of({}, point.cost, {})
                                           : std::nullopt);
                }
            }
            return costs;
        }
        for (const Known& point : store::load_known(db_, series_.id)) {
            if (!forbids(point.settings)) {
                costs.emplace_back(encode(point.settings), results_.costs.of(point));
            }
        }
        return costs;
    }

    store::Connection& db_;
    const store::StoredKernel& stored_;
    const store::Series& series_;
    const Kernel& kernel_;
    statistics::PlatformResults results_;
    std::optional<BestReport> figures_;
    mutable std::map<std::string, analysis::Comparison> compared_;
};

} // namespace

std::unique_ptr<SeriesResults> swept_results(store::Connection& db,
                                             const store::StoredKernel& stored,
                                             const store::Series& series) {
    return std::make_unique<SweptResults>(db, stored, series);
}

} // namespace crosstune::queries
