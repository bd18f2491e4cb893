#include "agent/jobs/job_runner.hpp"

#include "agent/build/compiler.hpp"
#include "agent/jobs/contest.hpp"
#include "agent/jobs/executors/executors.hpp"
#include "agent/jobs/racer.hpp"
#include "agent/jobs/verification.hpp"
#include "schema/dependencies.hpp"
#include "tuner/search/search.hpp"
#include "tuner/space/translation.hpp"
#include "tuner/statistics/platform_results.hpp"
#include "tuner/statistics/race.hpp"

#include <algorithm>
#include <cmath>

namespace crosstune::jobs {
namespace {

/// How long the device is kept, and results are held back, at a stretch.
constexpr std::int64_t failures_per_status = 8;

class JobRunner {
public:
    JobRunner(Job job, const Kernel& kernel, const Platform& platform, Executor& executor,
              const BatchSink& sink, const std::stop_token& stop, Executor* rival)
        : job_(std::move(job)), kernel_(kernel), platform_(platform), executor_(executor),
          rival_(rival), sink_(sink), stop_(stop), costs_(kernel, job_.problem),
          racer_(executor, platform, costs_, kernel.command != nullptr, job_.search.budget.seconds),
          batch_{.lease = job_.lease, .context = executor.context()} {
        if (!costs_.signature().empty()) {
            batch_.context["objective"] = costs_.signature();
        }
    }

    void run() {
        try {
            if (job_.kind == JobKind::tune) {
                tune();
            } else {
                cross_apply();
            }
            batch_.end = batch_.shares.empty() ? JobState::done : JobState::queued;
        } catch (const Interrupted&) {
            batch_.end = JobState::queued;
        } catch (const std::exception& error) {
            batch_.end = JobState::failed;
            batch_.error = error.what();
        }
        begin_phase("");
    }

private:
    /// Takes what is stored, unless what it rests on has changed.
    void take_known(bool only_confirms) {
        if (job_.known.empty() && !job_.best) {
            return;
        }
        update_context();
        if (outdates(batch_.context, job_.dependencies, only_confirms)) {
            job_.known.clear();
            if (const auto earlier = std::exchange(job_.best, std::nullopt)) {
                earlier_best_ = space::representative(kernel_, job_.problem, platform_, *earlier);
            }
        }
        for (const Known& point : job_.known) {
            known_[point.settings] = point;
            known_[point.settings].settled = point.settled && job_.judged_by == costs_.signature();
        }
    }

    void update_context() { batch_.context.merge(context_for(job_, executor_)); }

    void cross_apply() {
        executor_.compile(job_.candidates);
        take_known(true);
        if (job_.is_stale) {
            check_default();
        }
        run_round("cross-applying", job_.candidates);
    }

    void tune() {
        search::Search search(kernel_, job_.problem, platform_, job_.search, job_.histories,
                              job_.share);
        take_known(false);
        const auto usual = known_.find(search.baseline());
        was_default_in_doubt_ = kernel_.answer == Answer::default_settings &&
                                usual != known_.end() &&
                                usual->second.status == Status::wrong_result;
        batch_.progress.planned = {search.uncapped(search.planned())};
        batch_.progress.space = {search.uncapped(search.distinct())};
        batch_.progress.learned_from = search.learned_from();
        const std::int64_t known = add_known(search);
        begin_phase("searching");
        // A retry by one share would be retried again when the job comes back.
        if (job_.agents > 1 && !job_.search.retry_failed) {
            // The default is measured first, so that all shares have the same baseline.
            while ((visited_.empty() || search.has_known_pending()) && run_batch(search, 1)) {
            }
            batch_.shares = search.next_wave(job_.agents, job_.waves, known + std::ssize(measured_),
                                             job_.spent_s);
            if (!batch_.shares.empty()) {
                return;
            }
        }
        // Under a time budget, less is compiled that may never run.
        const std::size_t size =
            job_.search.budget.seconds ? (executor_.batch_size() + 2) / 3 : executor_.batch_size();
        while (run_batch(search, size)) {
        }
        batch_.progress.stalled = search.is_stalled() && std::ssize(visited_) < search.planned();
        if (!job_.share) {
            choose_best(search);
        }
        if (!job_.share && rival_ != nullptr && job_.best) {
            begin_phase("comparing");
            batch_.progress.comparison =
                compare_versions({rival_, job_.rival->settings}, {&executor_, *job_.best},
                                 job_.search.seed, between_steps());
        }
    }

    void choose_best(const search::Search& search) {
        if (final_entrants(search).empty() && job_.best &&
            space::in_space(kernel_, job_.problem, *job_.best)) {
            // Not all that a variant depends on can be seen, so each sweep tries the best once.
            executor_.compile({*job_.best});
            if (const Measurement result = executor_.verify(*job_.best);
                result.status != Status::ok) {
                note_failure(stamped(result, *job_.best));
            }
        }
        if (!measured_.empty() || !final_entrants(search).empty()) {
            check_default();
        }
        // A finalist that fails there makes room for the next one.
        for (auto entrants = final_entrants(search); !entrants.empty();
             entrants = final_entrants(search)) {
            run_round("final round", entrants);
            if (std::ranges::any_of(entrants, [this](const Settings& settings) {
                    return known_[settings].status == Status::wrong_result;
                })) {
                check_default();
            }
        }
    }

    [[nodiscard]] Settings usual() const {
        return space::measured_default(kernel_, job_.problem, platform_).value_or(Settings{});
    }

    /// Of a point that was taken to be correct.
    void note_failure(const Measurement& failure) {
        known_[failure.settings] = known_from(failure);
        batch_.measurements.push_back(failure);
        if (failure.settings == job_.best) {
            for (auto& [settings, point] : known_) {
                point.settled = false;
            }
        }
    }

    /// Where the default gives the answer and is in doubt, nothing that agrees with it is correct.
    /// Throws Error then.
    void check_default() {
        if (kernel_.answer != Answer::default_settings) {
            return;
        }
        std::vector<Known> points;
        for (const auto& [settings, point] : known_) {
            if (space::in_space(kernel_, job_.problem, settings)) {
                points.push_back(point);
            }
        }
        const auto doubt = question_default(executor_, usual(), points, [this] { end_slice(); });
        if (!doubt) {
            return;
        }
        // The round that may be waiting is stored after the measurements of its own batch.
        send();
        for (const auto& [settings, point] : std::map(known_)) {
            if (point.status == Status::ok) {
                note_failure(stamped({.status = Status::wrong_result,
                                      .message = "gives the default's output, and " + *doubt},
                                     settings));
            }
        }
        throw Error("no variant can be called correct: " + *doubt);
    }

    /// Returns how many stored points concern this search.
    std::int64_t add_known(search::Search& search) {
        std::vector<Settings> wanted;
        for (const Known& point : job_.known) {
            if (is_wanted(point.settings)) {
                racer_.note(point);
                // What must run again is left to the job itself, lest every share run it.
                if (!job_.share || is_final(point)) {
                    wanted.push_back(point.settings);
                }
            }
        }
        search.add_known(wanted);
        return std::ssize(wanted);
    }

    /// Returns whether the search goes on.
    bool run_batch(search::Search& search, std::size_t size) {
        std::vector<Settings> batch;
        const bool goes_on = fill_batch(search, size, batch);
        if (!batch.empty() && !out_of_time()) {
            racer_.prepare(batch);
        }
        for (std::size_t i = 0; i < batch.size() && !out_of_time(); ++i) {
            Measurement result = racer_.evaluate(batch[i]);
            // A variant that was seen to be wrong is not cleared by a call that happens to pass.
            if (const auto before = known_.find(batch[i]);
                result.status == Status::ok && before != known_.end() &&
                before->second.status == Status::wrong_result && !was_default_in_doubt_) {
                check_many_calls(executor_, result, between_steps());
            }
            record(result, search);
        }
        return goes_on && (search.has_known_pending() || !out_of_time());
    }

    [[nodiscard]] bool is_wanted(const Settings& settings) const {
        return std::ranges::includes(settings, job_.search.only) &&
               space::in_space(kernel_, job_.problem, settings);
    }

    [[nodiscard]] bool is_final(const Known& point) const {
        if (point.status == Status::ok) {
            return point.power_w || !costs_.needs_power();
        }
        const bool limit_grew =
            point.limit &&
            point.limit->seconds <
                (point.limit->compiling ? kernel_.compile_timeout_s : kernel_.timeout_s);
        const bool is_open = point.status == Status::wrong_result
                                 ? was_default_in_doubt_
                                 : build::may_be_transient(point.message);
        return !limit_grew && !is_open && !job_.search.retry_failed;
    }

    [[nodiscard]] Seconds spent() const { return Clock::now() - started_ - executor_.waited(); }

    /// What this job may take of a time budget.
    [[nodiscard]] std::optional<double> allowed_s() const {
        const auto& seconds = job_.share ? job_.share->budget.seconds : job_.search.budget.seconds;
        return seconds ? std::optional(*seconds - job_.spent_s) : std::nullopt;
    }

    /// At least one variant is always tried.
    [[nodiscard]] bool out_of_time() const {
        return allowed_s() && !visited_.empty() && spent().count() >= *allowed_s();
    }

    /// Takes `size` proposals, or fewer if the strategy wants results sooner. Those that are known
    /// are answered on the way. Returns false if there are no more.
    bool fill_batch(search::Search& search, std::size_t size, std::vector<Settings>& batch) {
        while (batch.size() < search.batch_size(size)) {
            const auto settings = search.ask();
            if (!settings) {
                // A result that is still to come may be progress.
                return !batch.empty();
            }
            if (const auto found = known_.find(*settings);
                found != known_.end() && is_final(found->second)) {
                ++batch_.progress.reused;
                visit(found->second, search);
                if (size == 1 && !search.has_known_pending()) {
                    break;
                }
            } else {
                batch.push_back(*settings);
            }
        }
        return true;
    }

    void visit(const Known& point, search::Search& search) {
        visited_.push_back(point.settings);
        statistics::Cost cost = costs_.of(point);
        // Energy times time is lowest in the middle of the front, so the search sees both its ends.
        if (cost && costs_.seeks_front()) {
            *cost *= std::sqrt(point.power_w.value_or(1));
        }
        search.tell(point.settings, cost);
    }

    void record(const Measurement& result, search::Search& search) {
        update_context();
        for (const Measurement& failure : racer_.take_failed_baselines()) {
            note_failure(failure);
        }
        const Known& point = known_[result.settings] = known_from(result);
        visit(point, search);
        racer_.note(point);
        batch_.measurements.push_back(result);
        measured_.push_back(result.settings);
        // A variant that crashed or hung may take the agent along next time, so it is named at
        // once.
        end_slice(point.status == Status::crash || point.status == Status::timeout);
    }

    /// Empty if the stored rounds have settled the matter.
    std::vector<Settings> final_entrants(const search::Search& search) {
        std::vector<Known> wanted;
        for (const auto& [settings, point] : known_) {
            if (is_wanted(settings)) {
                wanted.push_back(point);
            }
        }
        std::vector<Settings> entrants;
        const auto enter = [&](const Settings& settings) {
            const auto found = known_.find(settings);
            if (found != known_.end() && found->second.status == Status::ok &&
                !contains(entrants, settings)) {
                entrants.push_back(settings);
            }
        };
        const std::vector<Known> finalists = statistics::choose_finalists(wanted, costs_);
        for (const Known& finalist : finalists) {
            enter(finalist.settings);
        }
        if (!finalists.empty()) {
            enter(statistics::plainest_near(finalists.front(), wanted, usual(), costs_));
        }
        if (costs_.seeks_front()) {
            std::ranges::for_each(statistics::choose_front(wanted), enter);
        }
        enter(search.baseline());
        const bool best_stands = job_.best && space::in_space(kernel_, job_.problem, *job_.best);
        if (best_stands) {
            enter(*job_.best);
        }
        // A search with a small budget may not have come by it again.
        if (earlier_best_ && is_wanted(*earlier_best_)) {
            known_.try_emplace(*earlier_best_, Known{.settings = *earlier_best_});
            enter(*earlier_best_);
        }
        const bool settled = std::ranges::all_of(
            entrants, [&](const Settings& settings) { return known_[settings].settled; });
        return settled && (best_stands || rounds_ > 0) ? std::vector<Settings>{} : entrants;
    }

    void run_round(const std::string& phase, const std::vector<Settings>& entrants) {
        begin_phase(phase);
        statistics::Round round =
            time_round(executor_, racer_, entrants, measured_, job_.search.seed, between_steps());
        update_context();
        const bool all_pass =
            std::ranges::count(round, Status::ok, &Measurement::status) == std::ssize(round);
        if (rounds_ == 0 && outdates(batch_.context, job_.dependencies, all_pass)) {
            job_.best.reset();
        }
        const bool is_checked = rounds_ > 0 || !job_.is_stale;
        const auto eligible = [this](const Settings& settings) {
            return statistics::may_win(kernel_, job_.problem, job_.kind, job_.best, settings);
        };
        ContestResult result =
            decide({executor_, racer_, costs_, eligible, usual(), job_.best, is_checked,
                    is_checked && job_.kind != JobKind::tune,
                    static_cast<std::uint64_t>(job_.search.seed), between_steps()},
                   round);
        job_.best = result.winner;
        for (const Measurement& entry : round) {
            if (entry.status != Status::ok || !known_.contains(entry.settings)) {
                known_[entry.settings] = known_from(entry);
            }
            known_[entry.settings].settled = true;
        }
        executor_.rest();
        batch_.context.merge(executor_.libraries_of(entrants));
        batch_.round = std::move(round);
        batch_.confirmation = std::move(result.confirmation);
        ++rounds_;
    }

    BetweenSteps between_steps() {
        return [this](std::optional<double> seconds_left) {
            round_seconds_left_ = seconds_left;
            end_slice();
        };
    }

    void update_progress() {
        Progress& progress = batch_.progress;
        progress.counts.clear();
        progress.failures.clear();
        progress.fastest_ns.reset();
        progress.warnings = executor_.warnings();
        // The job that a share is part of counts what was known.
        for (const Settings& settings : job_.share ? measured_ : visited_) {
            const Known& point = known_[settings];
            if (point.status == Status::ok && point.measured_ns > 0 && is_wanted(settings)) {
                progress.fastest_ns =
                    std::min(progress.fastest_ns.value_or(HUGE_VAL), point.measured_ns);
            }
            if (++progress.counts[to_text(point.status)] <= failures_per_status &&
                point.status != Status::ok) {
                progress.failures.push_back({settings, point.status, point.message});
            }
        }
        progress.compiled = executor_.compiled();
        progress.seconds_left = round_seconds_left_;
        const auto measured = static_cast<double>(std::ssize(visited_) - progress.reused);
        if (progress.phase == "searching" && measured > 0) {
            const double left = progress.planned.value - static_cast<double>(visited_.size());
            const double allowed = allowed_s().value_or(1e9) - spent().count();
            progress.seconds_left = std::clamp(allowed, 0.0, spent().count() / measured * left);
        }
    }

    void send() {
        executor_.rest();
        update_progress();
        ++batch_.number;
        batch_.spent_s = job_.search.budget.seconds ? job_.spent_s + spent().count() : 0;
        const auto before = Clock::now();
        sink_(batch_);
        started_ += Clock::now() - before; // A wait for room in the spool takes none of the budget.
        batch_.measurements.clear();
        batch_.round.clear();
        batch_.confirmation.clear();
        slice_started_ = spent();
    }

    void begin_phase(const std::string& phase) {
        batch_.progress.phase = phase;
        round_seconds_left_.reset();
        send();
    }

    void end_slice(bool now = false) {
        if (stop_.stop_requested()) {
            throw Interrupted();
        }
        if (now || spent() - slice_started_ >= Seconds(job_.batch_s)) {
            send();
        }
    }

    /// Its best follows this job's rounds.
    Job job_;
    const Kernel& kernel_;
    const Platform& platform_;
    Executor& executor_;
    Executor* rival_;
    const BatchSink& sink_;
    const std::stop_token& stop_;

    statistics::Costs costs_;
    Racer racer_;
    Batch batch_;
    std::map<Settings, Known> known_;
    std::vector<Settings> visited_;
    /// Those of them that this job ran.
    std::vector<Settings> measured_;
    /// From before the stored results were outdated.
    std::optional<Settings> earlier_best_;
    /// An earlier sweep found that, so what it rejected is judged again.
    bool was_default_in_doubt_ = false;
    int rounds_ = 0;
    std::optional<double> round_seconds_left_;
    Clock::time_point started_ = Clock::now();
    Seconds slice_started_{};
};

} // namespace

void run_job(const Job& job, const Kernel& kernel, const Platform& platform, Executor& executor,
             const BatchSink& sink, const std::stop_token& stop, Executor* rival) {
    JobRunner(job, kernel, platform, executor, sink, stop, rival).run();
}

} // namespace crosstune::jobs
