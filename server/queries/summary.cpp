#include "server/queries/summary.hpp"

#include "schema/json/wire.hpp"
#include "server/queries/measurement_pages.hpp"
#include "server/queries/portability/efficiency.hpp"
#include "server/queries/results/best.hpp"
#include "server/queries/results/series_results.hpp"
#include "tuner/analysis/importance/importance.hpp"
#include "tuner/analysis/roofline.hpp"
#include "tuner/kernel/instance.hpp"

#include <algorithm>
#include <future>
#include <limits>
#include <set>

namespace crosstune::queries {
namespace {

constexpr std::size_t bins = 50;
constexpr std::size_t listed_failure_groups = 12;

using Ranking = std::vector<const MeasuredPoint*>;

/// The fastest first, and failures last.
Ranking rank(const std::vector<MeasuredPoint>& points) {
    Ranking ranked;
    std::ranges::transform(points, std::back_inserter(ranked), [](auto& point) { return &point; });
    std::ranges::sort(ranked, {}, [](const MeasuredPoint* point) {
        return std::tuple(point->status, point->status == Status::ok ? point->cost : 0, point);
    });
    return ranked;
}

void add_distribution(const Ranking& ranked, PlatformSummary& summary) {
    std::map<Status, std::int64_t> counts;
    summary.histogram.resize(bins);
    std::vector<double> times_ns;
    for (const MeasuredPoint* point : ranked) {
        ++counts[point->status];
        if (point->status == Status::ok) {
            const double share = ranked.front()->cost / point->cost;
            ++summary.histogram[std::min(static_cast<std::size_t>(share * bins), bins - 1)];
            times_ns.push_back(point->time_ns);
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

std::vector<Improvement> improvements_in(const std::vector<MeasuredPoint>& points) {
    std::vector<Improvement> improvements;
    std::int64_t evaluation = 0;
    for (const MeasuredPoint& point : points) {
        ++evaluation;
        if (point.status == Status::ok && point.time_ns > 0 &&
            (improvements.empty() || point.time_ns < improvements.back().time_ns)) {
            improvements.push_back({evaluation, point.time_ns});
        }
    }
    return improvements;
}

std::vector<FailureGroup> failures_in(store::Connection& db,
                                      const std::vector<MeasuredPoint>& points) {
    std::vector<FailureGroup> groups;
    std::map<std::pair<Status, std::string>, std::size_t> positions;
    for (const MeasuredPoint& point : points) {
        if (point.status == Status::ok) {
            continue;
        }
        const std::string message = message_of(db, point);
        const auto [found, is_new] = positions.insert({{point.status, message}, groups.size()});
        if (is_new) {
            groups.push_back({point.status, message, 0, decode<Settings>(point.settings)});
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

/// A tenth of `wanted` are the fastest, since those are what people look for.
Ranking sample_of(const Ranking& ranked, std::size_t wanted) {
    if (ranked.size() <= wanted) {
        return ranked;
    }
    const std::size_t top = wanted / 10;
    Ranking sample;
    for (std::size_t i = 0; i < wanted; ++i) {
        sample.push_back(
            ranked[i < top ? i : top + (i - top) * (ranked.size() - 1 - top) / (wanted - 1 - top)]);
    }
    return sample;
}

std::optional<BestSummary> best_summary(store::Connection& db, const Selection& selection,
                                        const store::Series& series) {
    const auto best = best_of(db, selection.stored, series);
    if (!best) {
        return std::nullopt;
    }
    BestSummary summary{best->settings,        best->time_ns,
                        best->default_time_ns, best->gain,
                        best->gain_interval,   metrics_of(db, series, best->settings)};
    if (const auto baseline = measured_default(selection.stored, series)) {
        summary.default_metrics = metrics_of(db, series, *baseline);
    }
    return summary;
}

/// `sampled` has the settings of each platform's sample.
void add_values(const std::vector<std::vector<Settings>>& sampled, SummaryReport& report) {
    std::set<std::string> names;
    for (const std::vector<Settings>& sample : sampled) {
        for (const Settings& settings : sample) {
            std::ranges::copy(keys_of(settings), std::inserter(names, names.end()));
        }
    }
    report.parameters.assign(names.begin(), names.end());
    for (std::size_t platform = 0; platform < sampled.size(); ++platform) {
        for (std::size_t i = 0; i < sampled[platform].size(); ++i) {
            const Settings& settings = sampled[platform][i];
            for (const std::string& name : names) {
                report.platforms[platform].sample[i].values.push_back(
                    settings.contains(name) ? std::optional(settings.at(name)) : std::nullopt);
            }
        }
    }
}

void add_rates(store::Connection& db, const store::StoredKernel& stored, const Problem& problem,
               const RooflineReport& roofs, std::vector<Rate>& rates) {
    for (const store::Series& series : store::series_of(db, stored.id, problem)) {
        const auto best = best_of(db, stored, series);
        if (!best || !best->time_ns) {
            continue;
        }
        const Instance instance =
            instantiate(kernel_on(stored.kernel, series.platform.backend), problem, best->settings);
        const std::string device = device_name(series.platform);
        rates.push_back({stored.kernel.name, stored.kernel.application, problem,
                         series.platform.name, device, *best->time_ns, instance.work_bytes,
                         instance.work_flops});
        if (const auto found = roofs.devices.find(device); found != roofs.devices.end()) {
            rates.back().roofline_time_ns =
                analysis::roofline_time_ns(stored.kernel, problem, found->second);
        }
    }
}

PlatformExplanation explain_platform(const std::string& name,
                                     const std::vector<MeasuredPoint>& points) {
    double fastest_ns = std::numeric_limits<double>::max();
    for (const MeasuredPoint& point : points) {
        fastest_ns = point.status == Status::ok ? std::min(fastest_ns, point.cost) : fastest_ns;
    }
    std::vector<std::string_view> settings;
    std::vector<double> efficiency;
    for (const MeasuredPoint& point : points) {
        settings.push_back(point.settings);
        efficiency.push_back(point.status == Status::ok ? fastest_ns / point.cost : 0);
    }
    PlatformExplanation answer =
        analysis::explain_points(analysis::make_point_table(settings, std::move(efficiency)));
    answer.platform = name;
    return answer;
}

} // namespace

SummaryReport summarise(store::Connection& db, const Selection& selection) {
    SummaryReport report{selection.stored.kernel.name, selection.stored.version, selection.problem};
    const std::size_t sample_size =
        std::clamp<std::size_t>(4000 / (selection.series.size() + 1), 100, 500);
    std::vector<std::vector<Settings>> sampled;
    for (const store::Series& series : selection.series) {
        const std::vector<MeasuredPoint> points =
            results_of(db, selection.stored, series)->points();
        if (points.empty()) {
            continue;
        }
        const std::int64_t space = db.integer("SELECT space FROM series WHERE id = ?", series.id);
        PlatformSummary& summary = report.platforms.emplace_back(PlatformSummary{
            .platform = series.platform.name,
            .points = std::ssize(points),
            .space = space > 0 && SettingsCount{static_cast<double>(space)}.is_exact()
                         ? std::optional(space)
                         : std::nullopt,
            .best = best_summary(db, selection, series),
            .improvements = improvements_in(points),
            .failures = failures_in(db, points)});
        const Ranking ranked = rank(points);
        add_distribution(ranked, summary);
        sampled.emplace_back();
        for (const MeasuredPoint* point : sample_of(ranked, sample_size)) {
            sampled.back().push_back(decode<Settings>(point->settings));
            summary.sample.push_back({.status = point->status,
                                      .time_ns = point->status == Status::ok && point->time_ns > 0
                                                     ? std::optional(point->time_ns)
                                                     : std::nullopt});
        }
    }
    add_values(sampled, report);
    return report;
}

ExplanationReport explain_selection(store::Connection& db, const Selection& selection) {
    ExplanationReport report{selection.stored.kernel.name, selection.stored.version,
                             selection.problem};
    // Only this thread may read the database, but others can fit the models meanwhile.
    constexpr std::size_t most_at_once = 4;
    std::vector<std::future<PlatformExplanation>> answers;
    for (const store::Series& series : selection.series) {
        std::vector<MeasuredPoint> points = results_of(db, selection.stored, series)->points();
        if (points.empty()) {
            continue;
        }
        if (answers.size() >= most_at_once) {
            answers[answers.size() - most_at_once].wait();
        }
        answers.push_back(std::async(std::launch::async, explain_platform, series.platform.name,
                                     std::move(points)));
    }
    for (std::future<PlatformExplanation>& answer : answers) {
        report.platforms.push_back(answer.get());
    }
    return report;
}

RatesReport list_rates(store::Connection& db) {
    RatesReport report;
    const RooflineReport roofs = measured_rooflines(db);
    for (const std::string& name : store::kernel_names(db)) {
        const store::StoredKernel stored = store::find_kernel(db, name);
        if (!stored.kernel.roof && (stored.kernel.work_bytes || stored.kernel.work_flops)) {
            for (const Problem& problem : store::problems_of(db, stored.id)) {
                add_rates(db, stored, problem, roofs, report.rates);
            }
        }
    }
    return report;
}

} // namespace crosstune::queries
