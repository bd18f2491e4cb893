#include "server/queries/settings_files/problem_summary.hpp"

#include "schema/json/wire.hpp"
#include "server/queries/portability/advice.hpp"
#include "server/queries/results/best.hpp"
#include "server/queries/results/look_up_report.hpp"
#include "server/queries/results/series_results.hpp"
#include "tuner/lookup/writing/kept_settings.hpp"

#include <algorithm>

namespace crosstune::queries {
namespace {

bool is_among(const WrongSettings& wrong, const std::string& platform,
              const std::string& settings) {
    return wrong.contains({"", settings}) || wrong.contains({platform, settings});
}

/// Each platform's leaders may all be wrong for another problem, and so serve no new one.
void add_safe_leaders(const analysis::EfficiencyTable& table, const WrongSettings& wrong,
                      std::vector<Settings>& wanted) {
    for (std::size_t platform = 0; platform < table.platforms().size(); ++platform) {
        const std::string& name = table.platforms()[platform];
        if (!is_among(wrong, name, encode(table.best(platform)))) {
            continue;
        }
        const std::vector<std::string> names = keys_of(table.best(platform));
        std::pair<double, Settings> leader;
        for (std::size_t point = 0; point < table.points(); ++point) {
            const double efficiency =
                table.at(platform, point).value_or(analysis::Observed{}).efficiency;
            if (efficiency > leader.first && !is_among(wrong, name, table.text(point)) &&
                keys_of(table.settings(point)) == names) {
                leader = {efficiency, table.settings(point)};
            }
        }
        wanted.push_back(leader.second);
    }
}

/// Whatever their figures: the default, and past bests that have failed since. A client may still
/// have one of those, and must learn of that.
std::vector<Settings> always_kept(store::Connection& db, const store::StoredKernel& stored,
                                  const store::Series& series) {
    std::vector<Settings> kept = store::load_past_bests(db, series.id);
    std::erase_if(kept,
                  [&](const Settings& past) { return !store::has_failed(db, series.id, past); });
    if (auto usual = default_of(stored, series)) {
        kept.push_back(std::move(*usual));
    }
    return kept;
}

/// The best first. Of those that are not `kept`, only the first few.
void add_leaders(std::map<std::string, double> ratios, const std::set<std::string>& kept,
                 ProblemSummary& summary) {
    constexpr std::size_t leaders = 4;
    ProblemSummary::Series& own = summary.series.front();
    std::vector<std::pair<double, std::string>> ranked;
    ratios[own.summary.best] = 1;
    ranked.reserve(ratios.size());
    for (const auto& [settings, ratio] : ratios) {
        ranked.emplace_back(settings == own.summary.best ? -1 : -lookup::rounded_efficiency(ratio),
                            settings);
    }
    std::ranges::sort(ranked);
    for (auto& [negated, settings] : ranked) {
        if (kept.contains(settings) || (own.ranked.size() < leaders && negated < 0)) {
            own.ranked.push_back(summary.settings.size());
            own.efficiency.push_back(std::abs(negated));
            summary.settings.push_back(std::move(settings));
        }
    }
}

} // namespace

WrongSettings wrong_settings(store::Connection& db, std::int64_t kernel,
                             const std::optional<std::string>& problem) {
    // Where every variant crashes, as for want of memory, that says nothing about any of them.
    store::Rows rows = db.query(R"(
        SELECT p.name, m.settings, m.status = 'wrong_result' AND NOT EXISTS (
            SELECT 1 FROM series other
            WHERE other.kernel = s.kernel AND other.problem = s.problem AND 'ok' = (
                SELECT status FROM current_measurements
                WHERE series = other.id AND settings = m.settings ORDER BY id DESC LIMIT 1))
        FROM series s CROSS JOIN platforms p ON p.id = s.platform
        CROSS JOIN measurements m INDEXED BY measurements_that_failed ON m.series = s.id
WHERE s.kernel = ?1 AND s.problem BETWEEN coalesce(?2, '') AND coalesce(?2, x'')
        AND m.status <> 'ok'
        AND (m.status = 'wrong_result' OR m.status = 'crash' AND EXISTS (
            SELECT 1 FROM current_rounds WHERE series = s.id AND winner IS NOT NULL))
        AND m.id = (
            SELECT id FROM current_measurements
            WHERE series = s.id AND settings = m.settings ORDER BY id DESC LIMIT 1))",
                                kernel, problem);
    WrongSettings wrong;
    while (rows.next()) {
        wrong.emplace(rows.integer(2) != 0 ? "" : rows.text(0), rows.text(1));
    }
    return wrong;
}

ProblemSummary summarise_series(store::Connection& db, const store::StoredKernel& stored,
                                const store::Series& series, const lookup::SettingsIndex& outline,
                                const std::vector<std::string>& kept) {
    ProblemSummary summary{.problem = to_text(series.problem)};
    summary.wrong = wrong_settings(db, stored.id, summary.problem);
    SeriesSummary& own = summary.series.emplace_back(series.id, series.platform.name).summary;
    own.revision = series.revision;
    own.last_measured_ms =
        db.integer("SELECT max(measured_ms) FROM measurements WHERE series = ?", series.id);
    const auto results = results_of(db, stored, series);
    const std::optional<BestReport> best = best_in(*results, stored, series);
    if (!best) {
        for (const auto& [settings, failure] : store::load_results(db, series).failures) {
            own.failed.push_back(encode(settings));
        }
        return summary;
    }
    own.best = encode(best->settings);
    own.report = encode(exact_report(*best, stored, series.platform));
    own.time_ns = best->time_ns;
    own.measured_at = best->measured_at;
    std::set<std::string> wanted(kept.begin(), kept.end());
    for (const std::vector<Settings>& more : {always_kept(db, stored, series), best->near_ties}) {
        for (const Settings& settings : more) {
            wanted.insert(encode(settings));
        }
    }
    // A file for some variants must have no others, so it waits for `keep_settings`.
    if (!outline.file().variants) {
        add_leaders(results->ratios({wanted.begin(), wanted.end()}), wanted, summary);
    }
    return summary;
}

void keep_settings(store::Connection& db, const Selection& selection,
                   const lookup::SettingsIndex& outline, const WrongSettings& wrong,
                   std::vector<Settings> wanted, ProblemSummary& summary) {
    std::map<Settings, std::size_t> positions;
    const auto position_of = [&](const Settings& settings) {
        const auto [position, is_new] = positions.try_emplace(settings, positions.size());
        if (is_new) {
            summary.settings.push_back(encode(settings));
        }
        return position->second;
    };
    for (const store::Series& series : selection.series) {
        for (Settings& settings : always_kept(db, selection.stored, series)) {
            position_of(settings);
            wanted.push_back(std::move(settings));
        }
    }
    if (std::ranges::all_of(summary.series, [](const ProblemSummary::Series& one) {
            return one.summary.best.empty();
        })) {
        return;
    }
    const analysis::EfficiencyTable table = efficiency_table_of(db, selection);
    add_safe_leaders(table, wrong, wanted);
    lookup::KeptSettings kept = lookup::settings_to_keep(table, outline, wanted);
    for (ProblemSummary::Series& series : summary.series) {
        for (const auto& [settings, efficiency] : kept.ranked[series.platform]) {
            series.ranked.push_back(position_of(settings));
            series.efficiency.push_back(efficiency);
        }
    }
}

} // namespace crosstune::queries
