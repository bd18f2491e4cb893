// The job runner against a scripted back end. The times here are made up.
#include "agent/jobs/job_runner.hpp"
#include "agent/jobs/racer.hpp"
#include "tests/tuner/examples.hpp"

#include <algorithm>
#include <cmath>
#include <set>

using namespace crosstune;

namespace {

std::int64_t p_of(const Settings& settings) { return std::get<std::int64_t>(settings.at("P")); }

/// The variant P takes 1000 + 10 P nanoseconds.
struct ScriptedExecutor : jobs::Executor {
    std::vector<std::int64_t> sampled;
    std::map<std::int64_t, int> verified;
    /// How many times slower than that the device is, by the calls so far.
    std::function<double(double calls)> drift = [](double) { return 1; };
    std::function<bool(std::int64_t p, int time)> fails = [](std::int64_t, int) { return false; };

    [[nodiscard]] std::size_t batch_size() const override { return 4; }
    void compile(const std::vector<Settings>& /*batch*/) override {}
    Measurement verify(const Settings& settings) override {
        const std::int64_t p = p_of(settings);
        return {.status = fails(p, ++verified[p]) ? Status::wrong_result : Status::ok};
    }
    Measurement sample(const Settings& settings, int count) override {
        sampled.push_back(p_of(settings));
        return {.samples_ns = std::vector<double>(
                    count, drift(static_cast<double>(sampled.size())) *
                               (1000.0 + 10.0 * static_cast<double>(sampled.back())))};
    }
    void rest() override {}
    [[nodiscard]] Seconds waited() const override { return {}; }
    [[nodiscard]] std::int64_t compiled() const override { return 0; }
    [[nodiscard]] RunContext context() const override { return {}; }
};

struct JobOutcome {
    std::vector<Measurement> raced;
    std::vector<std::vector<Measurement>> rounds;
    Batch last;
};

JobOutcome run(ScriptedExecutor& executor, Job job = {}) {
    const Kernel kernel = testing::kernel_over(R"json({"P": "range(20)"})json", "", R"({"P": 19})");
    job.problem = kernel.problem;
    JobOutcome outcome;
    const jobs::BatchSink sink = [&outcome](const Batch& batch) {
        CHECK(batch.number == outcome.last.number + 1);
        outcome.raced.insert(outcome.raced.end(), batch.measurements.begin(),
                             batch.measurements.end());
        if (!batch.round.empty()) {
            outcome.rounds.push_back(batch.round);
        }
        outcome.last = batch;
    };
    jobs::run_job(job, kernel, testing::host_with(2), executor, sink, {});
    return outcome;
}

std::set<std::int64_t> entrants(const std::vector<Measurement>& round) {
    std::set<std::int64_t> values;
    for (const Measurement& entry : round) {
        values.insert(p_of(entry.settings));
    }
    return values;
}

} // namespace

TEST_CASE("the final round interleaves the fastest with the default") {
    ScriptedExecutor executor;
    const JobOutcome outcome = run(executor);
    CHECK(outcome.last.end == JobState::done);
    CHECK(outcome.raced.size() == 20);
    REQUIRE(outcome.rounds.size() == 1);
    const std::set<std::int64_t> expected{0, 1, 2, 3, 4, 5, 6, 7, 19};
    CHECK(entrants(outcome.rounds[0]) == expected);

    // The most passes in a row that have each entrant once, with their orders.
    std::set<std::vector<std::int64_t>> most;
    const std::vector<std::int64_t>& sampled = executor.sampled;
    for (auto start = sampled.begin(); start != sampled.end(); ++start) {
        std::set<std::vector<std::int64_t>> orders;
        for (auto pass = start; sampled.end() - pass >= 9 && std::set(pass, pass + 9) == expected;
             pass += 9) {
            orders.emplace(pass, pass + 9);
        }
        most = orders.size() > most.size() ? orders : most;
    }
    CHECK(most.size() == outcome.rounds[0].back().samples_ns.size());
    // Then the winner and the default are timed again.
    CHECK(entrants(outcome.last.confirmation) == std::set<std::int64_t>{0, 19});
}

TEST_CASE("finalists are the fastest, though the device drifts by far more than they differ") {
    for (const double direction : {-1, 1}) {
        ScriptedExecutor executor;
        executor.drift = [direction](double calls) {
            return 1 + direction * 0.3 * std::sin(calls / 150);
        };
        CHECK(entrants(run(executor).rounds.at(0)) ==
              std::set<std::int64_t>{0, 1, 2, 3, 4, 5, 6, 7, 19});
    }
}

TEST_CASE("a baseline that stalls does not make the others look absurdly fast") {
    ScriptedExecutor executor;
    executor.drift = [&executor](double calls) {
        return calls > 1 && executor.sampled.back() == 19 ? 300 : 1;
    };
    const JobOutcome outcome = run(executor);
    CHECK(outcome.last.progress.fastest_ns == 1000);
    for (const Measurement& result : outcome.raced) {
        CHECK(jobs::known_from(result).time_ns >= 250);
    }
}

TEST_CASE("no strategy runs again what has crashed or hung") {
    for (const char* strategy : {"exhaustive", "random", "local", "evolution", "model"}) {
        ScriptedExecutor executor;
        const JobOutcome outcome =
            run(executor, {.search = {strategy},
                           .known = {{{{"P", 3L}}, Status::crash},
                                     {{{"P", 4L}}, Status::timeout, 0, "", Limit{30}}}});
        CHECK(outcome.raced.size() == 18);
        CHECK(executor.verified[3] + executor.verified[4] == 0);
    }
}

TEST_CASE("shares spend the budget between them, and repeat nothing") {
    for (const char* strategy : {"exhaustive", "random", "local", "evolution", "model"}) {
        CAPTURE(strategy);
        Job job{.search = {strategy, {.evaluations = 17}}, .agents = 3};
        const auto work = [&job](const Job& leased) {
            ScriptedExecutor executor;
            const JobOutcome outcome = run(executor, leased);
            std::ranges::transform(outcome.raced, std::back_inserter(job.known), jobs::known_from);
            CHECK(outcome.rounds.size() == (leased.share || !outcome.last.shares.empty() ? 0 : 1));
            return outcome.last.shares;
        };
        for (auto shares = work(job); !shares.empty(); shares = work(Job(job))) {
            Job part = job;
            part.agents = 1;
            for (const Share& share : shares) {
                part.share = share;
                work(part);
            }
            ++job.waves;
        }
        CHECK(job.waves > 0);
        std::set<Settings> distinct;
        for (const Known& point : job.known) {
            distinct.insert(point.settings);
        }
        CHECK((job.known.size() == 17 && distinct.size() == 17));
    }
}

TEST_CASE("a finalist that is wrong the second time is counted so, and makes room") {
    ScriptedExecutor executor;
    executor.fails = [](std::int64_t p, int time) { return p == 1 && time == 2; };
    const JobOutcome outcome = run(executor);
    REQUIRE(outcome.rounds.size() == 2);
    CHECK(entrants(outcome.rounds[1]) == std::set<std::int64_t>{0, 2, 3, 4, 5, 6, 7, 8, 19});
    CHECK(outcome.last.progress.counts.at("wrong_result") == 1);
}

TEST_CASE("a job that knows everything only verifies its best") {
    Job job;
    job.best = Settings{{"P", 0L}};
    for (std::int64_t p = 0; p < 20; ++p) {
        job.known.push_back({.settings = {{"P", p}},
                             .time_ns = 1000.0 + static_cast<double>(p),
                             .settled = p < 8 || p == 19});
    }
    ScriptedExecutor executor;
    CHECK(run(executor, job).last.progress.reused == 20);
    CHECK(executor.sampled.empty());
    CHECK(executor.verified == std::map<std::int64_t, int>{{0, 1}});

    job.known[3].settled = false;
    const JobOutcome outcome = run(executor, job);
    CHECK(outcome.raced.empty());
    CHECK(outcome.rounds.size() == 1);
}

TEST_CASE("the fastest time so far is one that was measured") {
    ScriptedExecutor executor;
    executor.fails = [](std::int64_t, int) -> bool { throw Interrupted(); };
    const JobOutcome outcome =
        run(executor, {.known = {{.settings = {{"P", 19L}}, .time_ns = 500, .measured_ns = 1190}}});
    CHECK(outcome.last.progress.fastest_ns == 1190);
}

TEST_CASE("a job that is interrupted or fails hands in what it has measured") {
    for (const JobState end : {JobState::queued, JobState::failed}) {
        ScriptedExecutor executor;
        executor.fails = [end](std::int64_t p, int) {
            if (p == 5 && end == JobState::queued) {
                throw Interrupted();
            }
            return p == 5 ? throw Error("the disk is gone") : false;
        };
        const JobOutcome outcome = run(executor);
        CHECK(outcome.last.end == end);
        CHECK(outcome.raced.size() == 6);
        CHECK(outcome.rounds.empty());
    }
}
