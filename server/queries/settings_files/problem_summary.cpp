#include "server/queries/settings_files/problem_summary.hpp"

#include "schema/json/wire.hpp"
#include "server/queries/portability/advice.hpp"
#include "server/queries/results/best.hpp"
#include "tuner/lookup/writing/kept_settings.hpp"

namespace crosstune::queries {
namespace {

/// Each platform's leaders may all be wrong for another problem, and so serve no new one.
void add_safe_leaders(const analysis::EfficiencyTable& table, const WrongSettings& wrong,
                      std::vector<Settings>& wanted) {
    for (std::size_t platform = 0; platform < table.platforms().size(); ++platform) {
        const std::string& name = table.platforms()[platform];
        if (!wrong.has(name, encode(table.best(platform)))) {
            continue;
        }
        const std::vector<std::string> names = keys_of(table.best(platform));
        std::pair<double, Settings> leader;
        for (std::size_t point = 0; point < table.points(); ++point) {
            const double efficiency =
                table.at(platform, point).value_or(analysis::Observed{}).efficiency;
            if (efficiency > leader.first && !wrong.has(name, table.text(point)) &&
                keys_of(table.settings(point)) == names) {
                leader = {efficiency, table.settings(point)};
            }
        }
        wanted.push_back(leader.second);
    }
}

} // namespace

bool WrongSettings::has(const std::string& platform, const std::string& settings) const {
    const auto own = by_platform.find(platform);
    return everywhere.contains(settings) ||
           (own != by_platform.end() && own->second.contains(settings));
}

WrongSettings wrong_settings(store::Connection& db, std::int64_t kernel) {
    // Where every variant crashes, as for want of memory, that says nothing about any of them.
    store::Rows rows = db.query(R"(
        SELECT p.name, m.settings, m.status = 'wrong_result' AND NOT EXISTS (
            SELECT 1 FROM series other
            WHERE other.kernel = s.kernel AND other.problem = s.problem AND 'ok' = (
                SELECT status FROM current_measurements
                WHERE series = other.id AND settings = m.settings ORDER BY id DESC LIMIT 1))
        FROM series s CROSS JOIN platforms p ON p.id = s.platform
        CROSS JOIN measurements m INDEXED BY measurements_that_failed ON m.series = s.id
        WHERE s.kernel = ? AND m.status <> 'ok'
        AND (m.status = 'wrong_result' OR m.status = 'crash' AND EXISTS (
            SELECT 1 FROM current_rounds WHERE series = s.id AND winner IS NOT NULL))
        AND m.id = (
            SELECT id FROM current_measurements
            WHERE series = s.id AND settings = m.settings ORDER BY id DESC LIMIT 1))",
                                kernel);
    WrongSettings wrong;
    while (rows.next()) {
        (rows.integer(2) != 0 ? wrong.everywhere : wrong.by_platform[rows.text(0)])
            .insert(rows.text(1));
    }
    return wrong;
}

ProblemSummary summarise_bests(store::Connection& db, const Selection& selection) {
    ProblemSummary summary{selection.problem};
    for (const store::Series& series : selection.series) {
        summary.last_measured_ms = std::max(
            summary.last_measured_ms,
            db.integer("SELECT max(measured_ms) FROM measurements WHERE series = ?", series.id));
        if (auto best = best_of(db, selection.stored, series)) {
            summary.bests[series.platform.name] = {std::move(best->settings), best->measured_at};
        } else if (const auto results = store::load_results(db, series);
                   !results.failures.empty()) {
            std::set<Settings>& failed = summary.failed.emplace_back(series.platform).settings;
            for (const auto& [settings, failure] : results.failures) {
                failed.insert(settings);
            }
        }
    }
    return summary;
}

void keep_settings(store::Connection& db, const Selection& selection,
                   const lookup::SettingsIndex& outline, const WrongSettings& wrong,
                   const std::set<Settings>& wanted, ProblemSummary& summary) {
    summary.settings.clear();
    summary.texts.clear();
    summary.outcomes.clear();
    std::map<Settings, std::size_t> positions;
    const auto position_of = [&](const Settings& settings) {
        const auto [position, is_new] = positions.try_emplace(settings, positions.size());
        if (is_new) {
            summary.settings.push_back(settings);
            summary.texts.push_back(encode(settings));
        }
        return position->second;
    };
    std::vector<Settings> kept(wanted.begin(), wanted.end());
    for (const store::Series& series : selection.series) {
        // A client may still have a best that has since failed, and must learn of that.
        for (const Settings& past : store::load_past_bests(db, series.id)) {
            if (store::has_failed(db, series.id, past)) {
                position_of(past);
            }
        }
        if (const auto usual = default_of(selection.stored, series)) {
            kept.push_back(*usual);
            position_of(*usual);
        }
    }
    if (summary.bests.empty()) {
        return;
    }
    const analysis::EfficiencyTable table = efficiency_table_of(db, selection);
    add_safe_leaders(table, wrong, kept);
    for (const auto& [platform, ranked] : lookup::settings_to_keep(table, outline, kept).ranked) {
        Outcome& outcome =
            summary.outcomes.emplace_back(platform, summary.bests.at(platform).measured_at);
        for (const auto& [settings, efficiency] : ranked) {
            outcome.ranked.push_back(position_of(settings));
            outcome.efficiency.push_back(efficiency);
        }
    }
}

} // namespace crosstune::queries
