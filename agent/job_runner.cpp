#include "agent/job_runner.hpp"

#include "agent/racer.hpp"
#include "schema/marks.hpp"
#include "tuner/race.hpp"
#include "tuner/random.hpp"
#include "tuner/search/search.hpp"
#include "tuner/standing.hpp"

#include <algorithm>

namespace crosstune {
namespace {

/// How long the device is kept, and results are held back, at a stretch.
constexpr Seconds slice{1.0};
constexpr std::int64_t failures_per_status = 8;

class JobRunner {
public:
    JobRunner(const Job& job, const Kernel& kernel, const Platform& platform, Executor& executor,
              const BatchSink& sink, const std::stop_token& stop)
        : job_(job), kernel_(kernel), platform_(platform), executor_(executor), sink_(sink),
          stop_(stop), costs_(kernel, job.problem), racer_(executor, platform, costs_),
          batch_{.lease = job.lease, .context = executor.context()} {
        if (!costs_.signature().empty()) {
            batch_.context["objective"] = costs_.signature();
        }
        for (const Known& point : job.known) {
            known_[point.settings] = point;
            known_[point.settings].settled = point.settled && job.judged_by == costs_.signature();
        }
    }

    void run() {
        try {
            if (job_.kind == JobKind::tune) {
                tune();
            } else {
                run_round("cross-applying", job_.candidates);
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
    void tune() {
        Search search(kernel_, job_.problem, platform_, job_.search, job_.histories, job_.share);
        batch_.progress.planned = search.planned();
        batch_.progress.space = search.distinct();
        batch_.progress.learned_from = search.learned_from();
        const std::int64_t known = recall(search);
        begin_phase("searching");
        // A retry by one share would be retried again when the job comes back.
        if (job_.agents > 1 && !job_.search.retry_failed) {
            // The default is measured first, so that all shares have the same yardstick.
            while ((visited_.empty() || search.is_recalling()) && run_batch(search, 1)) {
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
        // A finalist that fails there makes room for the next one.
        for (auto entrants = final_entrants(search); !job_.share && !entrants.empty();
             entrants = final_entrants(search)) {
            run_round("final round", entrants);
        }
    }

    /// Returns how many stored points concern this search.
    std::int64_t recall(Search& search) {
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
        search.recall(wanted);
        return std::ssize(wanted);
    }

    /// Returns whether the search goes on.
    bool run_batch(Search& search, std::size_t size) {
        std::vector<Settings> batch;
        const bool goes_on = fill_batch(search, size, batch);
        if (!batch.empty() && !out_of_time()) {
            racer_.prepare(batch);
        }
        for (std::size_t i = 0; i < batch.size() && !out_of_time(); ++i) {
            record(racer_.evaluate(batch[i]), search);
        }
        return goes_on && (search.is_recalling() || !out_of_time());
    }

    [[nodiscard]] bool is_wanted(const Settings& settings) const {
        return std::ranges::includes(settings, job_.search.only) &&
               in_space(kernel_, job_.problem, settings);
    }

    [[nodiscard]] bool is_final(const Known& point) const {
        if (point.status == Status::ok) {
            return point.power_w || !costs_.needs_power();
        }
        const bool limit_grew =
            point.limit &&
            point.limit->seconds <
                (point.limit->compiling ? kernel_.compile_timeout_s : kernel_.timeout_s);
        return !limit_grew && !job_.search.retry_failed;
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
    bool fill_batch(Search& search, std::size_t size, std::vector<Settings>& batch) {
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
                if (size == 1 && !search.is_recalling()) {
                    break;
                }
            } else {
                batch.push_back(*settings);
            }
        }
        return true;
    }

    void visit(const Known& point, Search& search) {
        visited_.push_back(point.settings);
        search.tell(point.settings, costs_.of(point));
    }

    void record(const Measurement& result, Search& search) {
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
    std::vector<Settings> final_entrants(const Search& search) {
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
        for (const Known& finalist : choose_finalists(wanted, costs_)) {
            enter(finalist.settings);
        }
        enter(search.baseline());
        const bool best_stands = job_.best && in_space(kernel_, job_.problem, *job_.best);
        if (best_stands) {
            enter(*job_.best);
        }
        const bool settled = std::ranges::all_of(
            entrants, [&](const Settings& settings) { return known_[settings].settled; });
        return settled && (best_stands || rounds_ > 0) ? std::vector<Settings>{} : entrants;
    }

    void run_round(const std::string& phase, const std::vector<Settings>& entrants) {
        begin_phase(phase);
        executor_.compile(entrants);
        Round round;
        for (const Settings& settings : entrants) {
            const bool verified = contains(measured_, settings);
            round.push_back(
                stamped(verified ? Measurement{} : executor_.verify(settings), settings));
            end_slice();
        }
        Random random(job_.search.seed);
        const double pass_s = run_pass(round, random).count();
        const int passes = passes_for(pass_s * 1e9);
        for (int pass = 1; pass < passes; ++pass) {
            round_seconds_left_ = (passes - pass) * pass_s;
            end_slice();
            run_pass(round, random);
        }
        for (Measurement& entry : round) {
            racer_.add_energy(entry);
            if (entry.status == Status::ok) {
                racer_.verify_again(entry);
            }
            if (entry.status != Status::ok) {
                known_[entry.settings] = known_from(entry);
            }
            known_[entry.settings].settled = true;
        }
        executor_.rest();
        batch_.context.merge(executor_.libraries_of(entrants));
        batch_.round = std::move(round);
        ++rounds_;
    }

    /// One sample of each entry that still stands, in a new order.
    Seconds run_pass(Round& round, Random& random) {
        const Seconds before = spent();
        std::vector<Measurement*> order;
        for (Measurement& entry : round) {
            if (entry.status == Status::ok) {
                order.push_back(&entry);
            }
        }
        random.shuffle(order);
        for (Measurement* entry : order) {
            const Measurement result = executor_.sample(entry->settings, 1);
            if (result.status == Status::ok) {
                entry->samples_ns.push_back(result.samples_ns.front());
                add_marks(result.metrics, entry->metrics);
            } else {
                *entry = stamped(result, entry->settings);
            }
        }
        return spent() - before;
    }

    void update_progress() {
        Progress& progress = batch_.progress;
        progress.counts.clear();
        progress.failures.clear();
        // The job that a share is part of counts what was known.
        for (const Settings& settings : job_.share ? measured_ : visited_) {
            const Known& point = known_[settings];
            if (++progress.counts[to_text(point.status)] <= failures_per_status &&
                point.status != Status::ok) {
                progress.failures.push_back({settings, point.status, point.message});
            }
        }
        progress.compiled = executor_.compiled();
        progress.fastest_ns = racer_.fastest_ns();
        progress.seconds_left = round_seconds_left_;
        const auto measured = static_cast<double>(std::ssize(visited_) - progress.reused);
        if (progress.phase == "searching" && measured > 0) {
            const auto left = static_cast<double>(progress.planned - std::ssize(visited_));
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
        if (now || spent() - slice_started_ >= slice) {
            send();
        }
    }

    const Job& job_;
    const Kernel& kernel_;
    const Platform& platform_;
    Executor& executor_;
    const BatchSink& sink_;
    const std::stop_token& stop_;

    Costs costs_;
    Racer racer_;
    Batch batch_;
    std::map<Settings, Known> known_;
    std::vector<Settings> visited_;
    /// Those of them that this job ran.
    std::vector<Settings> measured_;
    int rounds_ = 0;
    std::optional<double> round_seconds_left_;
    Clock::time_point started_ = Clock::now();
    Seconds slice_started_{};
};

} // namespace

void run_job(const Job& job, const Kernel& kernel, const Platform& platform, Executor& executor,
             const BatchSink& sink, const std::stop_token& stop) {
    JobRunner(job, kernel, platform, executor, sink, stop).run();
}

} // namespace crosstune
