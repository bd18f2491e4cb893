#include "server/queries/portability/application_matrix.hpp"

#include "schema/json/wire.hpp"
#include "server/queries/results/applications.hpp"
#include "server/queries/results/series_results.hpp"
#include "tuner/analysis/matrix.hpp"
#include "tuner/space/space.hpp"

#include <algorithm>

namespace crosstune::queries {
namespace {

/// A region on one platform.
struct WeightedRegion {
    const RegionSeries* region;
    std::unique_ptr<SeriesResults> results;
    Settings usual;
    /// What a run of the application launches it with.
    Settings used;
};

struct Launches {
    std::vector<RegionSeries> stored;
    std::vector<WeightedRegion> regions;
};

void fill_cell(const Launches& source, const Launches& destination, Cell& cell) {
    // Times are shares of the destination's default run.
    double best_time = 1;
    double added = 0;
    Interval added_range;
    cell = {.source = cell.source, .destination = cell.destination, .status = CellStatus::measured};
    for (const WeightedRegion& here : destination.regions) {
        const auto there = std::ranges::find_if(source.regions, [&](const WeightedRegion& one) {
            return one.region->series.kernel == here.region->series.kernel &&
                   one.region->series.problem == here.region->series.problem;
        });
        const Settings& moved = there == source.regions.end() ? here.usual : there->used;
        const auto compare = [&](const Settings& settings) {
            return here.results->compare(encode(settings), true);
        };
        // Each ratio is the time of the region's best over another's.
        const double at_best = here.region->report.share * compare(here.usual).ratio.value_or(1);
        const double used = at_best / std::max(compare(here.used).ratio.value_or(1), 1e-9);
        best_time += used - here.region->report.share;
        if (moved == here.used) {
            continue;
        }
        const analysis::Comparison comparison = compare(moved);
        RegionLoss& loss =
            cell.regions.emplace_back(here.region->stored.kernel.name, here.region->series.problem);
        if (comparison.reason) {
            cell.status = CellStatus::failed;
            cell.reason = loss.kernel + ": " + *comparison.reason;
            loss.efficiency = 0;
        } else if (!comparison.ratio) {
            cell.status = cell.status == CellStatus::failed ? cell.status : CellStatus::missing;
        } else {
            const Interval range =
                comparison.interval.value_or(Interval{*comparison.ratio, *comparison.ratio});
            loss.added_time = at_best / *comparison.ratio - used;
            loss.efficiency = std::min(1.0, used / (used + loss.added_time));
            added += loss.added_time;
            added_range.low += at_best / range.high - used;
            added_range.high += at_best / range.low - used;
        }
    }
    for (RegionLoss& loss : cell.regions) {
        loss.added_time /= best_time;
    }
    std::ranges::sort(cell.regions, std::greater{}, &RegionLoss::added_time);
    if (cell.status == CellStatus::measured) {
        cell.raw_efficiency = best_time / (best_time + added);
        cell.efficiency = std::min(1.0, *cell.raw_efficiency);
        cell.interval = {best_time / (best_time + added_range.high),
                         best_time / (best_time + added_range.low)};
    } else if (cell.status == CellStatus::failed) {
        cell.efficiency = 0;
    }
}

} // namespace

void weigh_regions(store::Connection& db, const Selection& selection, MatrixReport& matrix) {
    std::map<std::string, Launches> by_platform;
    for (const store::Series& series : selection.series) {
        Launches& launches = by_platform[series.platform.name];
        launches.stored = regions_of(db, series);
        const bool is_tuned = store::load_best(db, series.id) == application_settings(true);
        for (const RegionSeries& region : launches.stored) {
            auto results = results_of(db, region.stored, region.series);
            const Settings usual = space::preferred_settings(region.stored.kernel);
            const Settings used =
                is_tuned && region.report.changed ? results->best.value_or(usual) : usual;
            launches.regions.push_back({&region, std::move(results), usual, used});
        }
    }
    for (Cell& cell : matrix.cells) {
        fill_cell(by_platform.at(cell.source), by_platform.at(cell.destination), cell);
    }
    analysis::score_matrix(matrix);
}

} // namespace crosstune::queries
