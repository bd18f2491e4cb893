#include "agent/job_runner.hpp"

#include "agent/node.hpp"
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

/// Ends a race from inside its sampler.
struct VariantFailed : std::exception {
    explicit VariantFailed(Measurement failed) : result(std::move(failed)) {}
    Measurement result;
};

Measurement stamped(Measurement result, const Settings& settings) {
    result.settings = settings;
    result.load = load_average();
    result.measured_at_ms = now_ms();
    return result;
}

class JobRunner {
public:
    JobRunner(const Job& job, const Kernel& kernel, const Platform& platform, Executor& executor,
              const BatchSink& sink, const std::stop_token& stop)
        : job_(job), kernel_(kernel), platform_(platform), executor_(executor), sink_(sink),
          stop_(stop), batch_{.lease = job.lease, .context = executor.context()} {
        for (const Known& point : job.known) {
            known_[point.settings] = point;
        }
    }

    void run() {
        try {
            if (job_.kind == JobKind::tune) {
                tune();
            } else {
                run_round("cross-applying", job_.candidates);
            }
            batch_.end = JobState::done;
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
        Search search(kernel_, job_.problem, platform_, job_.search);
        batch_.progress.planned = search.planned();
        batch_.progress.space = search.distinct();
        for (const auto& [settings, point] : known_) {
            if (point.status == Status::ok && is_wanted(settings)) {
                leader_ns_ = std::min(leader_ns_.value_or(point.time_ns), point.time_ns);
            }
        }
        begin_phase("searching");
        while (!out_of_time()) {
            const std::vector<Settings> batch = next_batch(search);
            if (batch.empty()) {
                break;
            }
            executor_.compile(batch);
            for (std::size_t i = 0; i < batch.size() && !out_of_time(); ++i) {
                record(evaluate(batch[i]), search);
            }
        }
        // A finalist that fails there makes room for the next one.
        for (auto entrants = final_entrants(search); !entrants.empty();
             entrants = final_entrants(search)) {
            run_round("final round", entrants);
        }
    }

    [[nodiscard]] bool is_wanted(const Settings& settings) const {
        return std::ranges::includes(settings, job_.search.only) &&
               in_space(kernel_, job_.problem, settings);
    }

    [[nodiscard]] bool is_final(const Known& point) const {
        if (point.status == Status::ok) {
            return true;
        }
        const bool limit_grew =
            point.limit &&
            point.limit->seconds <
                (point.limit->compiling ? kernel_.compile_timeout_s : kernel_.timeout_s);
        return !limit_grew && !job_.search.retry_failed;
    }

    [[nodiscard]] Seconds spent() const { return Clock::now() - started_ - executor_.waited(); }

    /// At least one variant is always tried.
    [[nodiscard]] bool out_of_time() const {
        const auto& seconds = job_.search.budget.seconds;
        return seconds && !visited_.empty() && spent().count() >= *seconds;
    }

    /// Proposals that must be measured. Those that are known are answered on the way.
    std::vector<Settings> next_batch(Search& search) {
        std::vector<Settings> batch;
        // Under a time budget, less is compiled that may never run.
        const std::size_t size =
            job_.search.budget.seconds ? (executor_.batch_size() + 2) / 3 : executor_.batch_size();
        while (batch.size() < size) {
            const auto settings = search.ask();
            if (!settings) {
                break;
            }
            if (const auto found = known_.find(*settings);
                found != known_.end() && is_final(found->second)) {
                ++batch_.progress.reused;
                visit(found->second, search);
            } else {
                batch.push_back(*settings);
            }
        }
        return batch;
    }

    void visit(const Known& point, Search& search) {
        visited_.push_back(point.settings);
        search.tell(point.settings,
                    point.status == Status::ok ? std::optional(point.time_ns) : std::nullopt);
    }

    std::vector<double> sample(const Settings& settings, int count) {
        Measurement result = executor_.sample(settings, count);
        if (result.status != Status::ok) {
            throw VariantFailed(std::move(result));
        }
        return result.samples_ns;
    }

    double slowdown() {
        if (!yardstick_) {
            return 1;
        }
        const Measurement again = executor_.sample(yardstick_->settings, 1);
        if (again.status != Status::ok) {
            yardstick_.reset();
            return 1;
        }
        return again.samples_ns.front() / yardstick_->time_ns;
    }

    void verify_again(const Settings& settings, Measurement& timed) {
        if (const Measurement result = executor_.verify(settings); result.status != Status::ok) {
            timed = stamped(result, settings);
            timed.message = "after repeated calls: " + result.message;
        }
    }

    Measurement evaluate(const Settings& settings) {
        Measurement result = executor_.verify(settings);
        try {
            if (result.status == Status::ok) {
                result.samples_ns =
                    run_race({.sample = [&](int count) { return sample(settings, count); },
                              .leader_ns = leader_ns_,
                              .slowdown = [this] { return slowdown(); }});
                // A variant that stops working after its first call would otherwise lead the race.
                if (!leader_ns_ || median(result.samples_ns) < *leader_ns_) {
                    verify_again(settings, result);
                }
            }
        } catch (const VariantFailed& failed) {
            result = failed.result;
        }
        return stamped(result, settings);
    }

    Known& remember(const Measurement& result) {
        return known_[result.settings] = {
                   .settings = result.settings,
                   .status = result.status,
                   .time_ns = result.samples_ns.empty() ? 0 : median(result.samples_ns),
                   .message = result.message,
                   .limit = result.limit};
    }

    void record(const Measurement& result, Search& search) {
        const Known& point = remember(result);
        visit(point, search);
        batch_.measurements.push_back(result);
        measured_.push_back(result.settings);
        if (point.status == Status::ok) {
            leader_ns_ = std::min(leader_ns_.value_or(point.time_ns), point.time_ns);
            if (!yardstick_ || point.time_ns < yardstick_->time_ns) {
                yardstick_ = point;
            }
        }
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
        for (const Known& finalist : choose_finalists(wanted)) {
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
            if (entry.status == Status::ok) {
                verify_again(Settings(entry.settings), entry);
            }
            (entry.status == Status::ok ? known_[entry.settings] : remember(entry)).settled = true;
        }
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
        for (const Settings& settings : visited_) {
            const Known& point = known_[settings];
            if (++progress.counts[to_text(point.status)] <= failures_per_status &&
                point.status != Status::ok) {
                progress.failures.push_back({settings, point.status, point.message});
            }
        }
        progress.compiled = executor_.compiled();
        progress.fastest_ns = leader_ns_;
        progress.seconds_left = round_seconds_left_;
        const auto measured = static_cast<double>(std::ssize(visited_) - progress.reused);
        if (progress.phase == "searching" && measured > 0) {
            const auto left = static_cast<double>(progress.planned - std::ssize(visited_));
            const double allowed = job_.search.budget.seconds.value_or(1e9) - spent().count();
            progress.seconds_left = std::clamp(allowed, 0.0, spent().count() / measured * left);
        }
    }

    void send() {
        executor_.rest();
        update_progress();
        ++batch_.number;
        sink_(batch_);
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

    Batch batch_;
    std::map<Settings, Known> known_;
    std::vector<Settings> visited_;
    /// Those of them that this job ran.
    std::vector<Settings> measured_;
    std::optional<double> leader_ns_;
    /// The fastest variant timed in this job, by which a slow spell is noticed.
    std::optional<Known> yardstick_;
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
