#include "server/queries/measurement_pages.hpp"
#include "server/queries/overviews/overviews.hpp"
#include "server/queries/results/best.hpp"
#include "server/queries/results/series_results.hpp"
#include "tuner/analysis/limits.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::queries {
namespace {

constexpr std::size_t bins = 50;
constexpr std::size_t listed_failure_groups = 12;
constexpr std::size_t listed_values = 200;

/// Of the points within the limits, the fastest first and failures last.
using Ranking = std::vector<std::uint32_t>;

void add_distribution(const MeasuredSpace& space, const Ranking& ranked, PlatformSummary& summary) {
    std::map<Status, std::int64_t> counts;
    summary.histogram.resize(bins);
    std::vector<double> times_ns;
    for (const std::uint32_t point : ranked) {
        ++counts[space.points[point].status];
        if (space.points[point].status == Status::ok) {
            const double share = space.table.efficiency[point] / space.table.efficiency[ranked[0]];
            ++summary.histogram[std::min(static_cast<std::size_t>(share * bins), bins - 1)];
            times_ns.push_back(space.points[point].time_ns);
        }
    }
    for (const auto& [status, count] : counts) {
        summary.counts[to_text(status)] = count;
    }
    std::erase(times_ns, 0);
    if (!times_ns.empty()) {
        summary.median_time_ns = statistics::median(std::move(times_ns));
    }
}

std::vector<Improvement> improvements_in(const LimitedSpace& limited) {
    std::vector<Improvement> improvements;
    std::int64_t evaluation = 0;
    for (std::size_t point = 0; point < limited.within.size(); ++point) {
        const double time_ns = limited.within[point] ? limited.space->points[point].time_ns : 0;
        evaluation += limited.within[point] ? 1 : 0;
        if (time_ns > 0 && (improvements.empty() || time_ns < improvements.back().time_ns)) {
            improvements.push_back({evaluation, time_ns});
        }
    }
    return improvements;
}

std::vector<FailureGroup> failures_in(const MeasuredSpace& space, const Ranking& ranked) {
    std::vector<FailureGroup> groups;
    std::map<std::pair<Status, std::uint32_t>, std::size_t> positions;
    for (const std::uint32_t point : ranked) {
        const auto& [status, message, time_ns] = space.points[point];
        if (status == Status::ok) {
            continue;
        }
        const auto [found, is_new] = positions.insert({{status, message}, groups.size()});
        if (is_new) {
            groups.push_back({status, space.messages[message], 0, space.table.settings(point)});
        }
        ++groups[found->second].points;
    }
    std::ranges::sort(groups, {}, [](const FailureGroup& group) {
        return std::tuple<std::int64_t, Status, const std::string&>(-group.points, group.status,
                                                                    group.message);
    });
    groups.resize(std::min(groups.size(), listed_failure_groups));
    return groups;
}

/// The first `top`, and then others at even steps up to the last.
template <class Item>
std::vector<Item> sample_of(const std::vector<Item>& all, std::size_t wanted, std::size_t top) {
    if (all.size() <= wanted) {
        return all;
    }
    std::vector<Item> sample;
    for (std::size_t i = 0; i < wanted; ++i) {
        sample.push_back(
            all[i < top ? i : top + (i - top) * (all.size() - 1 - top) / (wanted - 1 - top)]);
    }
    return sample;
}

std::optional<double> time_of(const MeasuredSpace::Point& point) {
    return point.time_ns > 0 ? std::optional(point.time_ns) : std::nullopt;
}

SampledPoint sampled_point(const MeasuredSpace& space, std::uint32_t point,
                           const std::vector<std::string>& names) {
    SampledPoint sampled{.status = space.points[point].status,
                         .time_ns = time_of(space.points[point])};
    const Settings settings = space.table.settings(point);
    for (const std::string& name : names) {
        sampled.values.push_back(settings.contains(name) ? std::optional(settings.at(name))
                                                         : std::nullopt);
    }
    return sampled;
}

std::optional<BestSummary> best_summary(store::Connection& db, const Selection& selection,
                                        const LimitedSpace& limited, const Ranking& ranked,
                                        const ParameterLimits& limits) {
    const store::Series& series = limited.series;
    const auto results = results_of(db, selection.stored, series);
    const auto best = results->best_figures();
    if (!best) {
        return std::nullopt;
    }
    BestSummary summary{best->settings, best->time_ns, best->default_time_ns, best->gain,
                        best->gain_interval};
    summary.doubtful =
        best->disturbed_samples > 0 && is_doubtful(*best, store::load_results(db, series));
    if (!analysis::is_within(limits, best->settings)) {
        const MeasuredSpace& space = *limited.space;
        const auto fastest = std::ranges::find_if(ranked, [&](std::uint32_t point) {
            return space.points[point].status == Status::ok &&
                   !results->forbids(space.table.settings(point));
        });
        if (fastest == ranked.end()) {
            return std::nullopt;
        }
        summary = {.settings = space.table.settings(*fastest),
                   .time_ns = time_of(space.points[*fastest]),
                   .limited = true};
    }
    summary.stale = best->stale;
    summary.metrics = metrics_of(db, series, summary.settings);
    if (const auto baseline = measured_default(selection.stored, series)) {
        summary.default_metrics = metrics_of(db, series, *baseline);
    }
    return summary;
}

std::vector<std::optional<Value>> values_in(const std::vector<LimitedSpace>& spaces,
                                            const std::string& name) {
    std::vector<std::optional<Value>> values;
    for (const LimitedSpace& limited : spaces) {
        std::ranges::move(limited.space->table.values_of(name), std::back_inserter(values));
    }
    std::ranges::sort(values, {}, analysis::key_of);
    values.erase(std::ranges::unique(values, {}, analysis::key_of).begin(), values.end());
    return sample_of(values, listed_values, 0);
}

} // namespace

SummaryReport summarise(store::Connection& db, SeriesTables& tables, const Selection& selection,
                        const ParameterLimits& limits) {
    const std::vector<LimitedSpace> spaces = spaces_of(db, tables, selection, limits);
    SummaryReport report{selection.stored.kernel.name, selection.stored.version, selection.problem,
                         parameters_of(spaces)};
    for (const std::string& name : keys_of(limits)) {
        if (!spaces.empty() && !contains(report.parameters, name)) {
            throw InputError(fmt::format(R"(a limit is on the unknown parameter "{}" ({}))", name,
                                         suggest(name, report.parameters, "parameters")));
        }
    }
    for (const std::string& name : report.parameters) {
        report.values[name] = values_in(spaces, name);
    }
    const std::size_t sample_size = std::clamp<std::size_t>(4000 / (spaces.size() + 1), 100, 500);
    for (const LimitedSpace& limited : spaces) {
        const MeasuredSpace& space = *limited.space;
        Ranking ranked;
        std::ranges::copy_if(space.ranked, std::back_inserter(ranked),
                             [&](std::uint32_t point) { return limited.within[point]; });
        const std::int64_t size =
            db.integer("SELECT space FROM series WHERE id = ?", limited.series.id);
        PlatformSummary& summary = report.platforms.emplace_back(
            PlatformSummary{.platform = limited.series.platform.name,
                            .points = std::ssize(ranked),
                            .all_points = std::ssize(space.points),
                            .space = size > 0 && SettingsCount{static_cast<double>(size)}.is_exact()
                                         ? std::optional(size)
                                         : std::nullopt,
                            .varied = names_of(space.table.axes),
                            .best = best_summary(db, selection, limited, ranked, limits),
                            .improvements = improvements_in(limited),
                            .failures = failures_in(space, ranked)});
        add_distribution(space, ranked, summary);
        // People look for the fastest.
        for (const std::uint32_t point : sample_of(ranked, sample_size, sample_size / 10)) {
            summary.sample.push_back(sampled_point(space, point, report.parameters));
        }
    }
    return report;
}

} // namespace crosstune::queries
