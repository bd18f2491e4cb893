#include "server/queries/settings_files/file_maker.hpp"

#include "schema/json/wire.hpp"
#include "server/store/platforms.hpp"
#include "system/dates.hpp"
#include "tuner/lookup/writing/descriptions.hpp"
#include "tuner/lookup/writing/range_steps.hpp"
#include "tuner/lookup/writing/trials.hpp"
#include "tuner/space/space.hpp"
#include "tuner/space/translation.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace crosstune::queries {
namespace {

using Summaries = std::vector<const ProblemSummary*>;

/// Each problem's text with its state, in the order of `store::problems_of`.
std::vector<std::pair<std::string, std::string>>
problem_states(store::Connection& db, std::int64_t kernel, const FileScope& scope) {
    std::vector<std::pair<std::string, std::string>> states;
    store::Rows rows =
        db.query(R"(
        SELECT problem, count(*) || ' ' || sum(revision) || ' ' || sum(id * platform)
        FROM series WHERE kernel = ?1 AND (?2 IS NULL OR problem = ?2) GROUP BY problem
        ORDER BY problem = '', count(*) DESC, min(id))",
                 kernel, scope.problem ? std::optional(to_text(*scope.problem)) : std::nullopt);
    while (rows.next()) {
        states.emplace_back(rows.text(0), rows.text(1));
    }
    if (scope.problem && states.empty()) {
        states.emplace_back(to_text(*scope.problem), "none");
    }
    return states;
}

/// What the trials and the ranges will answer with must be in the file, for them to be judged:
/// each platform's bests for the nearest other problems, and those of the same range.
std::set<Settings> wanted_for(const ProblemSummary& own, const Summaries& all,
                              const lookup::ProblemMap& map, const std::vector<SizeRange>& ranges) {
    std::set<Settings> wanted;
    const lookup::NearestProblems nearest(map, own.problem);
    for (const auto& [platform, ignored] : own.bests) {
        double found_at = HUGE_VAL;
        for (std::size_t rank = 1; rank < nearest.size() && nearest[rank].squares <= found_at;
             ++rank) {
            const auto& bests = all[nearest[rank].position]->bests;
            if (const auto best = bests.find(platform); best != bests.end()) {
                wanted.insert(best->second.settings);
                found_at = nearest[rank].squares;
            }
        }
    }
    for (const SizeRange& range : ranges) {
        for (std::size_t i = 0; i < all.size() && range.holds(own.problem); ++i) {
            for (const auto& [platform, best] : all[i]->bests) {
                if (range.holds(all[i]->problem)) {
                    wanted.insert(best.settings);
                }
            }
        }
    }
    return wanted;
}

/// Returns the text of each of the file's settings.
std::vector<std::string_view> add_outcomes(const Summaries& all, SettingsFile& file) {
    std::vector<std::string_view> texts;
    std::unordered_map<std::string_view, std::size_t> positions;
    for (const ProblemSummary* summary : all) {
        std::vector<std::size_t> in_file;
        for (std::size_t i = 0; i < summary->texts.size(); ++i) {
            const auto [position, is_new] = positions.try_emplace(summary->texts[i], texts.size());
            if (is_new) {
                texts.emplace_back(summary->texts[i]);
                file.settings.push_back(summary->settings[i]);
            }
            in_file.push_back(position->second);
        }
        for (Outcome& outcome :
             file.problems.emplace_back(summary->problem, summary->outcomes).outcomes) {
            for (std::size_t& position : outcome.ranked) {
                position = in_file[position];
            }
        }
    }
    return texts;
}

void add_failures(const Kernel& whole, const ProblemSummary::Failed& failed,
                  const std::vector<Settings>& all, ProblemOutcomes& problem) {
    const Kernel& kernel = kernel_on(whole, failed.platform.backend);
    Outcome outcome{failed.platform.name};
    for (std::size_t i = 0; i < all.size(); ++i) {
        if (failed.settings.contains(
                space::in_space(kernel, problem.problem, all[i])
                    ? space::representative(kernel, problem.problem, failed.platform, all[i])
                    : all[i])) {
            outcome.ranked.push_back(i);
            outcome.efficiency.push_back(0);
        }
    }
    if (!outcome.ranked.empty()) {
        problem.outcomes.push_back(std::move(outcome));
    }
}

void add_wrong(const WrongSettings& wrong, const std::vector<std::string_view>& texts,
               SettingsFile& file) {
    for (std::size_t i = 0; i < texts.size(); ++i) {
        const std::string text(texts[i]);
        if (wrong.everywhere.contains(text)) {
            file.wrong.push_back(i);
            continue;
        }
        for (const PlatformDescription& platform : file.platforms) {
            if (wrong.has(platform.name, text)) {
                file.wrong_on[platform.name].push_back(i);
            }
        }
    }
}

std::string last_change(store::Connection& db, std::int64_t kernel, const FileScope& scope,
                        const Summaries& all) {
    std::int64_t last_ms =
        db.integer("SELECT max(submitted_ms) FROM bundles WHERE kernel = ?", kernel);
    for (const ProblemSummary* summary : all) {
        last_ms = std::max(last_ms, summary->last_measured_ms);
    }
    if (scope.problem || !scope.platforms.empty()) {
        last_ms =
            std::max(last_ms, db.integer("SELECT max(m.measured_ms) FROM measurements m "
                                         "JOIN series s ON s.id = m.series WHERE s.kernel = ?",
                                         kernel));
    }
    return timestamp_text(last_ms);
}

SettingsFile outline_of(store::Connection& db, const store::StoredKernel& stored,
                        const FileScope& scope) {
    SettingsFile outline{.kernel = stored.kernel.name,
                         .version = stored.version,
                         .problem = stored.kernel.problem,
                         .variants = scope.variants,
                         .platforms = platform_descriptions(db)};
    if (!stored.is_imported()) {
        outline.forms = lookup::describe_spaces(stored.kernel);
    }
    std::erase_if(outline.platforms, [&](const PlatformDescription& platform) {
        return !scope.platforms.empty() && !contains(scope.platforms, platform.name);
    });
    return outline;
}

} // namespace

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

void FileMaker::forget_if_outdated(const store::StoredKernel& stored, const SettingsFile& outline,
                                   WrongSettings wrong) {
    const std::string forms = encode(SettingsFile{.forms = outline.forms});
    std::map<std::string, std::string> platforms;
    for (const PlatformDescription& platform : outline.platforms) {
        platforms[platform.name] = encode(SettingsFile{.platforms = {platform}});
    }
    // A new platform changes only the problems that it has results for.
    if (bundle_ != stored.bundle || forms_ != forms ||
        !std::ranges::includes(platforms, platforms_)) {
        parts_.clear();
    }
    const bool wrong_differs = wrong != wrong_;
    for (auto& [text, part] : parts_) {
        for (const auto& [platform, best] : part.summary.bests) {
            if (wrong_differs && (wrong.has(platform, encode(best.settings)) ||
                                  wrong_.has(platform, encode(best.settings)))) {
                part.wanted.reset();
            }
        }
    }
    bundle_ = stored.bundle;
    forms_ = forms;
    platforms_ = std::move(platforms);
    wrong_ = std::move(wrong);
}

SettingsFile FileMaker::make(store::Connection& db, const store::StoredKernel& stored,
                             const FileScope& scope) {
    SettingsFile file = outline_of(db, stored, scope);
    const lookup::SettingsIndex outline(file);
    forget_if_outdated(stored, file, wrong_settings(db, stored.id));
    Selection selection{stored};
    const auto select = [&](const Problem& problem) -> const Selection& {
        selection.problem = problem;
        selection.series = store::series_of(db, stored.id, problem);
        std::erase_if(selection.series, [&](const store::Series& series) {
            return !scope.platforms.empty() && !contains(scope.platforms, series.platform.name);
        });
        return selection;
    };
    std::vector<Part*> parts;
    Summaries all;
    lookup::ProblemMap map;
    for (const auto& [text, state] : problem_states(db, stored.id, scope)) {
        Part& part = *parts.emplace_back(&parts_[text]);
        if (part.state != state) {
            ProblemSummary summary = summarise_bests(db, select(parse_problem(text)));
            part = {state, std::move(summary)};
        }
        all.push_back(&part.summary);
        map.add(part.summary.problem);
    }
    const std::vector<SizeRange> ranges = swept_ranges(db, stored.id);
    for (Part* part : parts) {
        if (auto wanted = wanted_for(part->summary, all, map, ranges); wanted != part->wanted) {
            part->wanted.reset();
            keep_settings(db, select(part->summary.problem), outline, wrong_, wanted,
                          part->summary);
            part->wanted = std::move(wanted);
        }
    }
    file.changed_at = last_change(db, stored.id, scope, all);
    add_wrong(wrong_, add_outcomes(all, file), file);
    for (std::size_t i = 0; i < all.size(); ++i) {
        for (const ProblemSummary::Failed& failed : all[i]->failed) {
            add_failures(stored.kernel, failed, file.settings, file.problems[i]);
        }
    }
    for (const SizeRange& range : ranges) {
        std::ranges::move(lookup::steps_over(file, range), std::back_inserter(file.ranges));
    }
    lookup::run_trials(file);
    return file;
}

} // namespace crosstune::queries
