#include "server/queries/settings_file.hpp"

#include "schema/json/wire.hpp"
#include "server/queries/portability/advice.hpp"
#include "server/queries/results/best.hpp"
#include "server/store/platforms.hpp"
#include "server/store/revisions.hpp"
#include "system/dates.hpp"
#include "tuner/lookup/nearness.hpp"
#include "tuner/lookup/writing/descriptions.hpp"
#include "tuner/lookup/writing/kept_settings.hpp"
#include "tuner/lookup/writing/range_steps.hpp"
#include "tuner/lookup/writing/trials.hpp"
#include "tuner/space/space.hpp"
#include "tuner/space/translation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace crosstune::queries {
namespace {

constexpr std::size_t most_kept_files = 256;

/// One problem, with the bests by platform.
struct Tuned {
    Selection selection;
    std::map<std::string, BestReport> bests;
};

std::vector<Tuned> tuned_problems(store::Connection& db, const store::StoredKernel& stored,
                                  const FileScope& scope) {
    std::vector<Tuned> problems;
    for (const Problem& problem :
         scope.problem ? std::vector{*scope.problem} : store::problems_of(db, stored.id)) {
        Tuned tuned{Selection{stored, problem, store::series_of(db, stored.id, problem)}};
        std::erase_if(tuned.selection.series, [&](const store::Series& series) {
            return !scope.platforms.empty() && !contains(scope.platforms, series.platform.name);
        });
        for (const store::Series& series : tuned.selection.series) {
            if (auto best = best_of(db, stored, series)) {
                tuned.bests[series.platform.name] = std::move(*best);
            }
        }
        problems.push_back(std::move(tuned));
    }
    return problems;
}

/// The bests of the platform's other problems that are nearest.
void add_neighbours(const std::vector<Tuned>& problems, const store::Series& series,
                    std::vector<Settings>& wanted) {
    std::map<double, std::vector<const Settings*>> by_distance;
    for (const Tuned& other : problems) {
        const auto distance = lookup::problem_distance(other.selection.problem, series.problem);
        const auto best = other.bests.find(series.platform.name);
        if (distance && best != other.bests.end() && other.selection.problem != series.problem) {
            by_distance[*distance].push_back(&best->second.settings);
        }
    }
    if (!by_distance.empty()) {
        for (const Settings* settings : by_distance.begin()->second) {
            wanted.push_back(*settings);
        }
    }
}

/// The latest first.
std::vector<SizeRange> swept_ranges(store::Connection& db, std::int64_t kernel) {
    std::vector<SizeRange> ranges;
    for (const std::string& text : db.texts(R"(
            SELECT json_extract(s.search, '$.range') AS range FROM bundles b JOIN sweeps s ON s.bundle = b.id
            WHERE b.kernel = ? AND range IS NOT NULL GROUP BY range ORDER BY max(s.id) DESC)",
                                            kernel)) {
        ranges.push_back(decode<SizeRange>(text));
    }
    return ranges;
}

/// Settings that some problem breaks, as `encode` gives them. They are not to be offered for a
/// problem that they never ran on; see `SettingsFile::wrong`.
struct WrongSettings {
    std::set<std::string> everywhere;
    std::map<std::string, std::set<std::string>> by_platform;

    [[nodiscard]] bool has(const std::string& platform, const std::string& settings) const {
        const auto own = by_platform.find(platform);
        return everywhere.contains(settings) ||
               (own != by_platform.end() && own->second.contains(settings));
    }
};

/// Over all the problems and platforms of a kernel's version.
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

class FileWriter {
public:
    FileWriter(SettingsFile outline, WrongSettings wrong, std::vector<SizeRange> ranges)
        : outline_(outline), file_(std::move(outline)), wrong_(std::move(wrong)),
          ranges_(std::move(ranges)) {}

    void add_bests(store::Connection& db, const Tuned& tuned, const std::vector<Tuned>& problems) {
        const Selection& selection = tuned.selection;
        std::vector<Outcome>& outcomes = file_.problems.emplace_back(selection.problem).outcomes;
        // What the trials will answer with must be in the file, for them to be judged.
        std::vector<Settings> wanted;
        for (const store::Series& series : selection.series) {
            add_neighbours(problems, series, wanted);
            // A client may still have a best that has since failed, and must learn of that.
            for (const Settings& past : store::load_past_bests(db, series.id)) {
                if (store::has_failed(db, series.id, past)) {
                    position_of(past);
                }
            }
            if (const auto usual = default_of(selection.stored, series)) {
                wanted.push_back(*usual);
                position_of(*usual);
            }
        }
        for (const SizeRange& range : ranges_) {
            for (const Tuned& other : problems) {
                for (const auto& [platform, best] : other.bests) {
                    if (range.holds(selection.problem) && range.holds(other.selection.problem)) {
                        wanted.push_back(best.settings);
                    }
                }
            }
        }
        if (tuned.bests.empty()) {
            return;
        }
        const analysis::EfficiencyTable table = efficiency_table_of(db, selection);
        add_safe_leaders(table, wanted);
        for (const auto& [platform, ranked] :
             lookup::settings_to_keep(table, outline_, wanted).ranked) {
            Outcome& outcome =
                outcomes.emplace_back(platform, tuned.bests.at(platform).measured_at);
            for (const auto& [settings, efficiency] : ranked) {
                outcome.ranked.push_back(position_of(settings));
                outcome.efficiency.push_back(efficiency);
            }
        }
    }

    /// Where a platform has no best, a fall-back must still avoid what failed there.
    void add_failures(store::Connection& db, const Tuned& tuned, std::size_t position) {
        for (const store::Series& series : tuned.selection.series) {
            if (tuned.bests.contains(series.platform.name)) {
                continue;
            }
            Outcome outcome{series.platform.name};
            for (std::size_t i = 0; i < file_.settings.size(); ++i) {
                if (store::has_failed(db, series.id,
                                      as_run(tuned.selection, series, file_.settings[i]))) {
                    outcome.ranked.push_back(i);
                    outcome.efficiency.push_back(0);
                }
            }
            if (!outcome.ranked.empty()) {
                file_.problems[position].outcomes.push_back(std::move(outcome));
            }
        }
    }

    SettingsFile finish() {
        for (std::size_t i = 0; i < file_.settings.size(); ++i) {
            const std::string text = encode(file_.settings[i]);
            if (wrong_.everywhere.contains(text)) {
                file_.wrong.push_back(i);
                continue;
            }
            for (const PlatformDescription& platform : file_.platforms) {
                if (wrong_.has(platform.name, text)) {
                    file_.wrong_on[platform.name].push_back(i);
                }
            }
        }
        for (const SizeRange& range : ranges_) {
            std::ranges::move(lookup::steps_over(file_, range), std::back_inserter(file_.ranges));
        }
        lookup::run_trials(file_);
        return std::move(file_);
    }

private:
    /// Each platform's leaders may all be wrong for another problem, and so serve no new one.
    void add_safe_leaders(const analysis::EfficiencyTable& table,
                          std::vector<Settings>& wanted) const {
        for (std::size_t platform = 0; platform < table.platforms().size(); ++platform) {
            const std::string& name = table.platforms()[platform];
            if (!wrong_.has(name, encode(table.best(platform)))) {
                continue;
            }
            const std::vector<std::string> names = keys_of(table.best(platform));
            std::pair<double, Settings> leader;
            for (std::size_t point = 0; point < table.points(); ++point) {
                const double efficiency =
                    table.at(platform, point).value_or(analysis::Observed{}).efficiency;
                if (efficiency > leader.first && !wrong_.has(name, table.text(point)) &&
                    keys_of(table.settings(point)) == names) {
                    leader = {efficiency, table.settings(point)};
                }
            }
            wanted.push_back(leader.second);
        }
    }

    static Settings as_run(const Selection& selection, const store::Series& series,
                           const Settings& settings) {
        const Kernel& kernel = kernel_on(selection.stored.kernel, series.platform.backend);
        return space::in_space(kernel, series.problem, settings)
                   ? space::representative(kernel, series.problem, series.platform, settings)
                   : settings;
    }

    std::size_t position_of(const Settings& settings) {
        const auto [position, is_new] = positions_.emplace(settings, file_.settings.size());
        if (is_new) {
            file_.settings.push_back(settings);
        }
        return position->second;
    }

    lookup::SettingsIndex outline_;
    SettingsFile file_;
    WrongSettings wrong_;
    std::vector<SizeRange> ranges_;
    std::map<Settings, std::size_t> positions_;
};

std::string last_change(store::Connection& db, const store::StoredKernel& stored) {
    return timestamp_text(db.integer(R"(
        SELECT max(
            (SELECT coalesce(max(m.measured_ms), 0) FROM measurements m
             JOIN series s ON s.id = m.series WHERE s.kernel = ?1),
            (SELECT coalesce(max(submitted_ms), 0) FROM bundles WHERE kernel = ?1)))",
                                     stored.id));
}

SettingsFile make_file(store::Connection& db, const store::StoredKernel& stored,
                       const FileScope& scope) {
    SettingsFile outline{.kernel = stored.kernel.name,
                         .version = stored.version,
                         .changed_at = last_change(db, stored),
                         .problem = stored.kernel.problem,
                         .variants = scope.variants,
                         .platforms = platform_descriptions(db)};
    if (!stored.is_imported()) {
        outline.forms = lookup::describe_spaces(stored.kernel);
    }
    std::erase_if(outline.platforms, [&](const PlatformDescription& platform) {
        return !scope.platforms.empty() && !contains(scope.platforms, platform.name);
    });
    FileWriter writer(std::move(outline), wrong_settings(db, stored.id),
                      swept_ranges(db, stored.id));
    const std::vector<Tuned> problems = tuned_problems(db, stored, scope);
    for (const Tuned& tuned : problems) {
        writer.add_bests(db, tuned, problems);
    }
    for (std::size_t i = 0; i < problems.size(); ++i) {
        writer.add_failures(db, problems[i], i);
    }
    return writer.finish();
}

} // namespace

std::vector<PlatformDescription> platform_descriptions(store::Connection& db) {
    std::vector<PlatformDescription> descriptions;
    for (const Platform& platform : store::list_platforms(db, 0)) {
        descriptions.push_back(lookup::description_of(platform));
        descriptions.back().aliases = db.texts(R"(
            SELECT alias FROM platform_aliases a JOIN platforms p ON p.id = a.platform
            WHERE p.name = ? ORDER BY alias)",
                                               platform.name);
    }
    return descriptions;
}

std::shared_ptr<const lookup::SettingsIndex> SettingsIndexes::of(store::Connection& db,
                                                                 const store::StoredKernel& stored,
                                                                 const FileScope& scope) {
    const std::string key =
        fmt::format("{}{} {} {} {}", stored.id, stored.other_manifest,
                    scope.problem ? "=" + to_text(*scope.problem) : "", encode(scope.platforms),
                    scope.variants ? encode(*scope.variants) : "");
    std::shared_ptr<Kept> kept;
    {
        const std::scoped_lock lock(mutex_);
        if (kept_.size() >= most_kept_files && !kept_.contains(key)) {
            kept_.clear();
        }
        kept = kept_.try_emplace(key, std::make_shared<Kept>()).first->second;
    }
    const std::int64_t revision = store::revision_of(db, stored.kernel.name);
    const std::scoped_lock lock(kept->mutex);
    // One that was made from a later snapshot than the caller's serves too.
    if (!kept->index || kept->revision < revision) {
        kept->index = std::make_shared<lookup::SettingsIndex>(make_file(db, stored, scope));
        kept->revision = revision;
    }
    return kept->index;
}

} // namespace crosstune::queries
