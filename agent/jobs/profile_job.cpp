#include "agent/jobs/profile_job.hpp"

#include "agent/jobs/executors/executors.hpp"
#include "agent/jobs/racer.hpp"
#include "schema/dependencies.hpp"
#include "schema/reports/profile.hpp"

#include <algorithm>

namespace crosstune::jobs {
namespace {

constexpr int fewest_samples = 3;
constexpr int most_samples = 15;
constexpr Seconds time_for_samples{3};

/// They take turns, so that a drift of the device falls on all alike.
void take_samples(Executor& executor, std::vector<Measurement>& entries) {
    const auto start = Clock::now();
    for (int pass = 0;
         pass < fewest_samples || (pass < most_samples && Clock::now() - start < time_for_samples);
         ++pass) {
        for (Measurement& entry : entries) {
            if (entry.status != Status::ok) {
                continue;
            }
            const Measurement result = executor.sample(entry.settings, 1);
            if (result.status == Status::ok) {
                entry.samples_ns.push_back(result.samples_ns.front());
            } else {
                entry = stamped(result, entry.settings);
            }
        }
    }
}

/// A failure under the counters says nothing about the variant, which has just run without them.
void add_counts(Executor& executor, const std::vector<std::string>& metrics, Measurement& entry) {
    Measurement counted = executor.profile(entry.settings, metrics);
    if (counted.status == Status::ok) {
        entry.metrics.merge(counted.metrics);
        entry.message = counted.message;
        return;
    }
    std::string reason = counted.message.substr(0, counted.message.find('\n'));
    if (counted.status != Status::unsupported) {
        reason.insert(0, "the counted run ended as " + to_text(counted.status) + ": ");
    }
    for (const std::string& metric : metrics) {
        entry.message += metric + std::string(unavailable_mark) + reason + "\n";
    }
}

} // namespace

void run_profile_job(const Job& job, Executor& executor, const BatchSink& sink) {
    Batch batch{.lease = job.lease, .number = 1, .context = executor.context()};
    batch.progress.phase = "profiling";
    batch.progress.planned = {static_cast<double>(job.candidates.size())};
    sink(batch);

    executor.compile(job.candidates);
    batch.context = context_for(job, executor);
    const bool known_holds = !outdates(batch.context, job.dependencies, false);
    for (const Settings& settings : job.candidates) {
        // A call that happens to pass must not clear a variant that was seen to be wrong.
        const auto known = std::ranges::find(job.known, settings, &Known::settings);
        const bool is_wrong =
            known_holds && known != job.known.end() && known->status == Status::wrong_result;
        batch.measurements.push_back(
            stamped(is_wrong ? Measurement{.status = known->status, .message = known->message}
                             : executor.verify(settings),
                    settings));
    }
    take_samples(executor, batch.measurements);
    for (Measurement& entry : batch.measurements) {
        if (entry.status == Status::ok && !job.metrics.empty()) {
            add_counts(executor, job.metrics, entry);
        }
        ++batch.progress.counts[to_text(entry.status)];
    }
    executor.rest();

    batch.progress.phase = "profiled";
    ++batch.number;
    batch.end = JobState::done;
    sink(batch);
}

} // namespace crosstune::jobs
