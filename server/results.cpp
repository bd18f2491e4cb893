#include "server/results.hpp"

#include "tuner/kernel/instance.hpp"
#include "tuner/matrix.hpp"
#include "tuner/space.hpp"
#include "tuner/translation.hpp"

#include <fmt/core.h>

namespace crosstune {
namespace {

BestReport heading(const StoredKernel& stored, const Problem& problem,
                   const std::string& platform) {
    return {.kernel = stored.kernel.name,
            .version = stored.version,
            .platform = platform,
            .problem = problem,
            .verified_by = to_text(stored.kernel.answer)};
}

} // namespace

std::optional<Settings> measured_default(const Kernel& kernel, const Problem& problem,
                                         const Platform& platform) {
    try {
        return representative(kernel, problem, platform, default_settings(kernel, problem));
    } catch (const InputError&) {
        return std::nullopt;
    }
}

std::optional<BestReport> exact_best(const StoredKernel& stored, const Problem& problem,
                                     const Standing& standing) {
    // It may have failed since, or a constraint added since may forbid it.
    if (!standing.best || standing.failures.contains(*standing.best) ||
        broken_constraint(stored.kernel, problem, *standing.best)) {
        return std::nullopt;
    }
    const auto baseline = measured_default(stored.kernel, problem, standing.platform);
    const auto with_default = baseline ? standing.pairing(*baseline) : std::nullopt;
    const auto pair = with_default ? with_default : standing.pairing(*standing.best);
    if (!pair) {
        return std::nullopt;
    }
    BestReport report = heading(stored, problem, standing.platform.name);
    report.match = Match::exact;
    report.settings = pair->best->settings;
    report.time_ns = median(pair->best->samples_ns);
    report.time_interval_ns = median_interval(pair->best->samples_ns);
    report.near_ties = standing.near_ties();
    report.measured_at = timestamp_text(pair->best->measured_at_ms);
    if (with_default) {
        report.default_time_ns = median(pair->other->samples_ns);
        report.gain = pair->gain().value;
        report.gain_interval = pair->gain().interval;
    }
    return report;
}

BestReport look_up_best(Connection& db, const std::string& kernel, const std::string& platform,
                        const Problem& problem) {
    const StoredKernel stored = find_kernel(db, kernel);
    BestReport fallback = heading(stored, complete_problem(stored.kernel, problem), platform);
    for (const Series& series : series_of(db, stored.id, fallback.problem)) {
        if (series.platform.name != platform) {
            continue;
        }
        const Standing standing = load_standing(db, series);
        if (auto exact = exact_best(stored, series.problem, standing)) {
            return *exact;
        }
        const auto baseline = measured_default(stored.kernel, series.problem, series.platform);
        if (baseline && standing.failures.contains(*baseline)) {
            const Failure& failure = standing.failures.at(*baseline);
            throw NotFound(fmt::format("{} has no best on {}, and its default fails there: {}: {}",
                                       stored.kernel.name, platform, to_text(failure.status),
                                       failure.message));
        }
    }
    fallback.settings = default_settings(stored.kernel, fallback.problem);
    return fallback;
}

MatrixReport look_up_matrix(Connection& db, const std::string& kernel, const Problem& problem) {
    const StoredKernel stored = find_kernel(db, kernel);
    const Problem whole = complete_problem(stored.kernel, problem);
    MatrixReport matrix =
        make_matrix(stored.kernel, whole, load_standings(db, series_of(db, stored.id, whole)));
    matrix.kernel = stored.kernel.name;
    matrix.version = stored.version;
    return matrix;
}

} // namespace crosstune
