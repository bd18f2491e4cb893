#include "agent/jobs/application/application_job.hpp"

#include "agent/jobs/application/checked_runs.hpp"
#include "agent/jobs/application/region_names.hpp"
#include "agent/jobs/application/tuned_regions.hpp"
#include "agent/jobs/racer.hpp"
#include "schema/dependencies.hpp"
#include "system/processes/write_limit.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::jobs {
namespace {

using Searches = std::vector<regions::RegionSearch*>;

/// Changes that should save less of a run are not worth timing it for.
constexpr double least_saving = 0.005;
/// The whole runs are judged after so many pairs. Past the first, only while they are undecided and
/// have taken less than `long_timing`.
constexpr std::array pair_counts{6, 12, 20};
constexpr Seconds long_timing{600};

class ApplicationJob {
public:
    ApplicationJob(const Job& job, const Assignment& assignment, const BatchSink& sink)
        : job_(job), assignment_(assignment), sink_(sink), batch_{.lease = job.lease} {
        // Without the compiler and the libraries: what is measured is the application's own build.
        const RunContext whole = context_of(assignment);
        for (const char* key : {"node", "system", "crosstune", rules_key}) {
            batch_.context[key] = whole.at(key);
        }
        batch_.progress.application.emplace();
    }

    void run() {
        try {
            begin_phase("building");
            runs_.emplace(assignment_, [this] { send(); });
            find_regions();
            run_trials();
            if (job_.kind == JobKind::tune) {
                conclude();
            }
            batch_.end = JobState::done;
        } catch (const Interrupted&) {
            batch_.end = JobState::queued;
        } catch (const std::exception& error) {
            batch_.end = JobState::failed;
            batch_.error = error.what();
        }
        batch_.regions = regions_ ? regions_->results() : std::vector<RegionResults>{};
        begin_phase("");
    }

private:
    ApplicationReport& report() { return *batch_.progress.application; }

    void find_regions() {
        begin_phase("finding regions");
        const ApplicationRun first = runs_->run_default(true);
        const ApplicationRun second = first.record.empty() ? first : runs_->run_default(true);
        default_ns_ = {first.took.count() * 1e9, second.took.count() * 1e9};
        const Environment& environment = runs_->runner().command().environment;
        regions_.emplace(job_, first.record, second.record, std::min(first.took, second.took),
                         name_regions(first.record, environment, assignment_.stop));
        if (regions_->has_kokkos()) {
            const CheckedRun asked = runs_->run({.records = true, .asks_kokkos = true});
            if (asked.status == Status::ok) {
                regions_->take_open_sizes(asked.record);
            } else {
                regions_->leave_kokkos_alone("when Kokkos lets a tool choose its sizes, " +
                                             asked.fault);
            }
        }
        regions_->start_searches(assignment_.local.platform, runs_->runner().conditions());
        if (!first.record.empty() && !runs_->expected().has_results()) {
            warn("the application prints and writes no number that is the same from run to run, so "
                 "only its words and its exit code are checked");
        }
        if (const auto files = runs_->expected().unchecked(); !files.empty()) {
            warn("these files differ in name or size from run to run, and are not checked: " +
                 join(files));
        }
        if (!can_limit_writes()) {
            warn("this node's Linux has no Landlock, so the application can write to paths that "
                 "its own files name");
        }
    }

    void warn(const std::string& text) { batch_.progress.warnings.push_back(text); }

    void run_trials() {
        begin_phase("tuning regions");
        const auto started = Clock::now() - runs_->runner().waited();
        for (Searches active; !(active = regions_->in_trial()).empty();) {
            try_together(active, true);
            const Seconds spent = Clock::now() - runs_->runner().waited() - started;
            if (job_.search.budget.seconds && spent.count() >= *job_.search.budget.seconds) {
                std::ranges::for_each(regions_->in_trial(), &regions::RegionSearch::end_search);
            }
        }
    }

    /// Runs the regions' trials, or else their bests. If the run goes wrong, its halves are run
    /// until the regions at fault are found. Returns whether it went right.
    bool try_together(const Searches& searches, bool is_trial) {
        RunRequest request{.records = is_trial};
        if (is_trial) {
            for (const regions::RegionSearch* search : searches) {
                (request.plans.empty() ? request.plans.emplace_back() : request.plans.front())
                    .regions.push_back(search->trial()->plan());
            }
        } else {
            request.plans = regions_->plans(searches);
        }
        const CheckedRun run = runs_->run(request);
        if (run.status != Status::ok) {
            blame(searches, is_trial, run);
        } else if (is_trial) {
            for (regions::RegionSearch* search : searches) {
                search->take(run.record);
            }
        }
        return run.status == Status::ok;
    }

    void blame(const Searches& searches, bool is_trial, const CheckedRun& run) {
        if (searches.size() == 1) {
            searches.front()->reject(run.status, "with another launch, " + run.fault);
            return;
        }
        const auto middle = searches.begin() + std::ssize(searches) / 2;
        const bool first_passes = try_together({searches.begin(), middle}, is_trial);
        // A fault that takes several regions, or does not come every time, counts against them all.
        if (try_together({middle, searches.end()}, is_trial) && first_passes) {
            for (regions::RegionSearch* search : searches) {
                search->reject(run.status, "with other launches of several regions, " + run.fault);
            }
        }
    }

    /// Whether the stored round has timed these very changes.
    [[nodiscard]] bool is_settled() {
        regions_->report(batch_.progress);
        const auto changes_in = [](const ApplicationReport& one) {
            std::map<std::string, Settings> changes;
            for (const RegionReport& region : one.regions) {
                if (region.changed) {
                    changes[region.kernel + to_text(region.problem)] = region.settings;
                }
            }
            return changes;
        };
        return job_.application && job_.application->kept && !job_.search.retry_failed &&
               changes_in(*job_.application) == changes_in(report()) &&
               std::ranges::all_of(regions_->results(), [](const RegionResults& results) {
                   return results.round.empty();
               });
    }

    void conclude() {
        // Its input may have changed since, so the changes are checked again.
        if (is_settled() && try_together(regions_->changed(), false)) {
            report().kept = true;
            report().verdict =
                "the whole run was faster with the changes when an earlier sweep timed it";
            report().gain = job_.application->gain;
            report().gain_interval = job_.application->gain_interval;
            return;
        }
        tuning_runs_ = runs_->count();
        begin_phase("timing whole runs");
        statistics::Round round;
        while (round.empty() && regions_->expected_saving() >= least_saving) {
            round = time_whole_runs();
        }
        if (round.empty()) {
            round = {{.settings = application_settings(false), .samples_ns = default_ns_}};
            report().verdict = why_no_change();
        }
        for (Measurement& entry : round) {
            entry = stamped(entry, entry.settings);
        }
        batch_.incumbent = application_settings(false);
        batch_.context[plans_key] =
            plans_text(regions_->plans(report().kept ? regions_->changed() : Searches{}));
        batch_.round = std::move(round);
    }

    /// Empty if a change turned out to be wrong.
    statistics::Round time_whole_runs() {
        const Searches changed = regions_->changed();
        statistics::Round round{{application_settings(false)}, {application_settings(true)}};
        std::vector<double>& usual = round[0].samples_ns;
        std::vector<double>& tuned = round[1].samples_ns;
        const auto started = Clock::now();
        statistics::Ratio gain;
        for (const int pairs : pair_counts) {
            // Each goes first in every other pair.
            for (std::size_t run = 2 * usual.size();
                 std::ssize(usual) + std::ssize(tuned) < 2 * pairs; ++run) {
                if ((run + 1) / 2 % 2 == 1) {
                    usual.push_back(runs_->run_default(false).took.count() * 1e9);
                } else if (const CheckedRun one = runs_->run({.plans = regions_->plans(changed)});
                           one.status == Status::ok) {
                    tuned.push_back(one.took.count() * 1e9);
                } else {
                    blame(changed, false, one);
                    return {};
                }
            }
            gain = statistics::paired_ratio(usual, tuned);
            if (gain.interval.low > 1 || gain.value <= 1 || Clock::now() - started > long_timing) {
                break;
            }
        }
        report().kept = statistics::pick_winner(
                            round, round[0].settings, [](const Settings&) { return true; }, {},
                            round[0].settings) == round[1].settings;
        report().gain = gain.value;
        report().gain_interval = gain.interval;
        report().verdict = report().kept ? "the whole run is faster with the changes"
                                         : "nothing to gain: the whole run is not clearly faster "
                                           "with the changes, so none is kept";
        return round;
    }

    [[nodiscard]] std::string why_no_change() {
        regions_->report(batch_.progress);
        const std::vector<RegionReport>& lines = report().regions;
        if (lines.empty() && report().minor_regions == 0) {
            return "nothing to gain: no launch was seen; the program must link its OpenMP or "
                   "OpenCL runtime dynamically, and end through exit";
        }
        return std::string("nothing to gain: ") +
               (lines.empty() ? "no region takes 1% of the run"
                : std::ranges::any_of(lines, &RegionReport::changed)
                    ? "the regions that could be faster would save under 0.5% of the run"
                    : "no region has a launch that is both safe and faster than its default");
    }

    void begin_phase(const std::string& phase) {
        batch_.progress.phase = phase;
        send();
    }

    void send() {
        const std::int64_t runs = runs_ ? runs_->count() : 0;
        report().tuning_runs = tuning_runs_.value_or(runs);
        report().timing_runs = runs - report().tuning_runs;
        if (regions_) {
            regions_->report(batch_.progress);
        }
        ++batch_.number;
        sink_(batch_);
    }

    const Job& job_;
    const Assignment& assignment_;
    const BatchSink& sink_;
    Batch batch_;
    std::optional<CheckedRuns> runs_;
    std::optional<TunedRegions> regions_;
    std::vector<double> default_ns_;
    std::optional<std::int64_t> tuning_runs_;
};

} // namespace

void run_application_job(const Job& job, const Assignment& assignment, const BatchSink& sink) {
    if (job.kind == JobKind::profile) {
        throw Error("an application is only timed; see docs/profiling.md for its counters");
    }
    ApplicationJob(job, assignment, sink).run();
}

} // namespace crosstune::jobs
