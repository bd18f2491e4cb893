// Measurements and rounds, by series.
#pragma once

#include "schema/protocol/job.hpp"
#include "server/store/database/sqlite.hpp"
#include "tuner/statistics/platform_results.hpp"

namespace crosstune::store {

/// One kernel version, problem and platform: what has a best.
struct Series {
    std::int64_t id = 0;
    std::int64_t kernel = 0;
    Problem problem;
    Platform platform;
    /// When it was read.
    std::int64_t revision = 0;
};

/// `decode`, but quicker for texts that the connection has met lately.
Settings settings_from(Connection& db, const std::string& text);

std::int64_t ensure_series(Connection& db, std::int64_t kernel, const Problem& problem,
                           std::int64_t platform);
Series load_series(Connection& db, std::int64_t id);
/// In the order of their platforms' names.
std::vector<Series> series_of(Connection& db, std::int64_t kernel, const Problem& problem);

Blob pack_samples(const std::vector<double>& samples);
std::vector<double> unpack_samples(const std::string& bytes);
std::int64_t store_context(Connection& db, const RunContext& context);
/// As quick in a large database as in a small one.
std::int64_t count_measurements(Connection& db);
/// Brings the series' counts of distinct settings and of measurements up to date.
void count_visited(Connection& db, std::int64_t series);

/// Throws InputError for a measurement that cannot be true, such as a time of 0.
void check_measurement(const Measurement& measurement);

void add_measurements(Connection& db, std::int64_t series,
                      const std::vector<Measurement>& measurements, const RunContext& context);
void add_round(Connection& db, std::int64_t series, JobKind kind, const statistics::Round& round,
               const std::optional<Settings>& winner, const RunContext& context);

// None of the following reads a measurement that is outdated. With `last`, they answer as they did
// when that was the last measurement.
inline constexpr std::int64_t latest_measurement = INT64_MAX;

std::optional<Settings> load_best(Connection& db, std::int64_t series);
/// All settings that have been the best, the latest first.
std::vector<Settings> load_past_bests(Connection& db, std::int64_t series,
                                      std::int64_t last = latest_measurement);
/// Whether the latest measurement of the settings is a failure.
bool has_failed(Connection& db, std::int64_t series, const Settings& settings);
statistics::PlatformResults load_results(Connection& db, const Series& series,
                                         std::int64_t last = latest_measurement);

/// Each point with its latest status and its first time. None is settled if a best has failed since
/// the latest final round, because its successor need not have met the other finalists.
std::vector<Known> load_known(Connection& db, std::int64_t series);

/// The objective of the latest final round, as `Costs::signature` gives it.
std::string load_judged_by(Connection& db, std::int64_t series);

} // namespace crosstune::store
