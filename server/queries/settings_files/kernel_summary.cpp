#include "server/queries/settings_files/kernel_summary.hpp"

#include "server/queries/settings_files/file_maker.hpp"
#include "server/queries/settings_files/problem_plan.hpp"
#include "server/queries/settings_files/stored_summaries.hpp"
#include "system/dates.hpp"
#include "tuner/lookup/writing/trials.hpp"

#include <algorithm>
#include <utility>

namespace crosstune::queries {
namespace {

/// Each of these takes about 20 ms.
constexpr std::int64_t small_series = 64;
constexpr std::int64_t small_visited = 5000;
constexpr std::size_t few_outdated = 32;

std::int64_t kernel_revision(store::Connection& db, std::int64_t kernel) {
    return db.integer("SELECT revision FROM kernels WHERE id = ?", kernel);
}

std::vector<SummaryTable::Row> series_since(store::Connection& db, const Outline& outline,
                                            const FileScope& scope, std::int64_t revision) {
    std::vector<SummaryTable::Row> found;
    store::Rows rows =
        db.query("SELECT id, problem, platform, revision, visited FROM series WHERE kernel = ?1 "
                 "AND revision > ?2 AND (?3 IS NULL OR problem = ?3)",
                 outline.stored.id, revision,
                 scope.problem ? std::optional(to_text(*scope.problem)) : std::nullopt);
    while (rows.next()) {
        if (outline.platforms.contains(rows.integer(2))) {
            found.push_back(
                {rows.integer(0), rows.text(1), rows.integer(2), rows.integer(3), rows.integer(4)});
        }
    }
    return found;
}

} // namespace

bool is_small_kernel(store::Connection& db, std::int64_t kernel) {
    return db.integer("SELECT count(*) <= ?2 AND total(visited) <= ?3 FROM (SELECT visited FROM "
                      "series WHERE kernel = ?1 LIMIT ?2 + 1)",
                      kernel, small_series, small_visited) != 0;
}

void KernelSummary::change_table(const std::function<void(SummaryTable&)>& change) {
    const std::scoped_lock lock(table_mutex_);
    change(*table_);
    const std::size_t outdated = table_->outdated().size();
    is_small_ = std::cmp_less_equal(table_->series_count(), small_series) &&
                table_->visited() <= small_visited;
    is_whole_ = is_whole_ || outdated == 0;
    awaits_series_ = outdated > 0 && (!is_whole_ || is_small_ || outdated <= few_outdated);
}

void KernelSummary::note_changes(store::Connection& db, const store::StoredKernel& stored) {
    const std::int64_t revision = kernel_revision(db, stored.id);
    const std::scoped_lock lock(noting_);
    // One that has followed a later snapshot than the caller's serves too.
    if (revision <= revision_) {
        return;
    }
    // The default problem of imported results follows their series.
    if (!table_ ||
        db.integer("SELECT whole_revision FROM kernels WHERE id = ?", stored.id) > revision_ ||
        view().table().outline()->stored.kernel.problem != stored.kernel.problem) {
        note_everything(db, stored);
    } else {
        const std::shared_ptr<const Outline> outline = view().table().outline();
        const auto rows = series_since(db, *outline, scope_, revision_);
        change_table([&](SummaryTable& table) { table.note(rows); });
    }
    if (scope_.is_narrowed()) {
        WrongSettings wrong = wrong_settings(db, stored.id, std::nullopt);
        change_table([&](SummaryTable& table) { table.set_other_wrong(std::move(wrong)); });
    }
    ++changes_;
    revision_ = revision;
}

void KernelSummary::note_everything(store::Connection& db, const store::StoredKernel& stored) {
    const auto outline = std::make_shared<const Outline>(db, stored, scope_);
    std::vector<SummaryTable::Row> rows = series_since(db, *outline, scope_, -1);
    if (table_) {
        const std::vector<std::int64_t> gone = view().table().gone_from(rows);
        change_table([&](SummaryTable& table) {
            for (const std::int64_t id : gone) {
                table.remove(id);
            }
            table.set_outline(outline);
        });
        rows = view().table().changed_among(std::move(rows), *outline);
        change_table([&](SummaryTable& table) { table.note(rows); });
        return;
    }
    // Nobody else has seen it yet.
    table_.emplace(outline);
    try {
        change_table([&](SummaryTable& table) {
            table.note(rows);
            if (scope_.problem) {
                table.note_problem(to_text(*scope_.problem));
            }
            if (is_stored_) {
                for_each_stored_summary(db, stored.id, [&](ProblemSummary summary) {
                    table.adopt(std::move(summary));
                });
            }
        });
    } catch (...) {
        table_.reset();
        throw;
    }
    estimate();
}

bool KernelSummary::update_series(store::Connection& db, std::size_t most) {
    const std::int64_t revision = kernel_revision(db, view().table().outline()->stored.id);
    for (std::int64_t id = 0; most > 0; --most) {
        const std::scoped_lock lock(updating_series_);
        std::shared_ptr<const Outline> outline;
        std::vector<std::string> kept;
        std::int64_t platform = 0;
        {
            const View seen = view();
            const auto next = seen.table().outdated().upper_bound(id);
            if (next == seen.table().outdated().end()) {
                return true;
            }
            const auto [problem, series] = seen.table().find(id = *next);
            for (const std::size_t position : problem->kept) {
                kept.push_back(seen.table().text_at(position));
            }
            outline = seen.table().outline();
            platform = series->platform;
        }
        // It may be newer than this snapshot, or have gone from it.
        if (db.integer("SELECT 1 FROM series WHERE id = ? AND kernel = ? AND platform = ?", id,
                       outline->stored.id, platform) == 0) {
            continue;
        }
        const store::Series series = store::load_series(db, id);
        ProblemSummary summary =
            summarise_series(db, outline->stored, series, outline->index, kept);
        summary.series.front().summary.basis = series_basis(*outline, platform, series.revision);
        summary.wrong_revision = revision;
        change_table([&](SummaryTable& table) { table.adopt(std::move(summary)); });
    }
    return false;
}

void KernelSummary::update_problem(store::Connection& db, std::size_t position, Pass& pass) {
    std::optional<ProblemPlan> plan = plan_problem(view().table(), position);
    if (!plan) {
        return;
    }
    const Outline& outline = *plan->outline;
    ProblemSummary& summary = plan->summary;
    Selection selection{outline.stored, parse_problem(summary.problem)};
    selection.series = store::series_of(db, outline.stored.id, selection.problem);
    // A series that differs between the table and the snapshot waits for the next pass.
    std::erase_if(selection.series, [&](const store::Series& series) {
        const auto own = std::ranges::find(summary.series, series.id, &ProblemSummary::Series::id);
        return own == summary.series.end() || own->summary.revision != series.revision;
    });
    if (std::erase_if(summary.series, [&](const ProblemSummary::Series& own) {
            return std::ranges::count(selection.series, own.id, &store::Series::id) == 0;
        }) > 0) {
        pass.changes = 0;
    }
    keep_settings(db, selection, outline.index, plan->wrong, std::move(plan->wanted), summary);
    if (pass.on_summary) {
        pass.on_summary(summary);
    }
    change_table([&](SummaryTable& table) { table.adopt(std::move(summary)); });
}

bool KernelSummary::update_problems(store::Connection& db, Pass& pass) {
    const std::scoped_lock lock(updating_problems_);
    if (is_settled()) {
        return true;
    }
    if (!pass.changes) {
        const std::uint64_t changes = changes_;
        pass.changes = view().table().outdated().empty() ? changes : 0;
    }
    while (pass.next < view().table().problems().size()) {
        update_problem(db, pass.next++, pass);
        if (pass.should_pause && pass.should_pause()) {
            return false;
        }
    }
    estimate();
    settled_at_ = std::max<std::uint64_t>(settled_at_, *pass.changes);
    return true;
}

void KernelSummary::estimate() {
    // Each step has the table only for a moment, since a change that waits holds up requests.
    lookup::Trials trials = lookup::Trials(view().table().index());
    for (bool more = true; more;) {
        const View seen = view();
        more = trials.run_next();
    }
    lookup::Estimates estimates = trials.estimates();
    estimates.ranges = ranges_of(view().table());
    change_table([&](SummaryTable& table) { table.set_estimates(std::move(estimates)); });
}

void KernelSummary::update(store::Connection& db, const store::StoredKernel& stored) {
    note_changes(db, stored);
    update_series(db);
    Pass pass;
    update_problems(db, pass);
}

std::optional<KernelSummary::View> KernelSummary::try_view() const {
    std::shared_lock lock(table_mutex_, std::try_to_lock);
    return lock ? std::optional(View(*this, std::move(lock))) : std::nullopt;
}

std::shared_ptr<const lookup::PlatformLookUp>
KernelSummary::View::look_up_on(const PlatformDescription& platform,
                                const ResourceLimits& limits) const {
    constexpr std::size_t most_kept = 1024;
    constexpr std::size_t longest_kept_key = 256;
    const lookup::SettingsIndex& index = table().index();
    const std::string key = platform.name + '\0' + static_cast<char>(platform.backend) +
                            to_text(limits) + '\0' + platform.device;
    const auto make = [&] {
        return std::make_shared<lookup::PlatformLookUp>(
            index, lookup::Question{.platform = platform, .limits = limits});
    };
    if (key.size() > longest_kept_key) {
        return make();
    }
    const std::scoped_lock lock(summary_.look_ups_mutex_);
    auto& kept = summary_.look_ups_;
    if (std::exchange(summary_.look_ups_outline_, index.outline_number()) !=
            index.outline_number() ||
        kept.size() > most_kept) {
        kept.clear();
    }
    auto& found = kept[key];
    return found ? found : found = make();
}

SettingsFile KernelSummary::file(store::Connection& db, const store::StoredKernel& stored) {
    const std::scoped_lock lock(exporting_);
    update(db, stored);
    const View seen = view();
    SettingsFile made = file_of(seen.table(), scope_);
    const Outline& outline = *seen.table().outline();
    std::int64_t last_ms = outline.submitted_ms;
    for (const SummaryTable::ProblemPart& problem : seen.table().problems()) {
        for (const auto& [platform, series] : problem.series) {
            last_ms = std::max(last_ms, series.summary.last_measured_ms);
        }
    }
    if (scope_.is_narrowed()) {
        last_ms = std::max(last_ms, db.integer("SELECT max(m.measured_ms) FROM measurements m JOIN "
                                               "series s ON s.id = m.series WHERE s.kernel = ?",
                                               stored.id));
    }
    made.changed_at = timestamp_text(last_ms);
    return made;
}

} // namespace crosstune::queries
