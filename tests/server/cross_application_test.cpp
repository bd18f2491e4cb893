#include "system/random.hpp"
#include "tests/server/scripted_site.hpp"

#include <algorithm>

using namespace crosstune;
using namespace crosstune::testing;

namespace {

using Points = std::vector<std::int64_t>;

Points candidates_of(const Job& job) {
    Points points;
    for (const Settings& settings : job.candidates) {
        points.push_back(x_of(settings));
    }
    std::ranges::sort(points);
    return points;
}

/// Tuned, so that 2 is the best on `a` and 3 on `b`, and neither has run the other's.
struct TwoPlatforms : Site {
    TwoPlatforms() {
        join("a");
        join("b");
        submit();
        tune("a", {{1, 100}, {2, 50}});
        tune("b", {{1, 100}, {3, 40}});
    }

    void cross(const std::string& agent, const Times& times) const {
        const Job job = take(agent, JobKind::cross_apply);
        Points timed;
        for (const auto& [x, time_ns] : times) {
            timed.push_back(x);
        }
        CHECK(candidates_of(job) == timed);
        deliver(ending(job, times));
    }

    [[nodiscard]] Cell from(const std::string& source) const {
        const std::vector<Cell> cells = matrix().cells;
        return cells.at(std::ranges::find(cells, source, &Cell::source) - cells.begin());
    }
};

} // namespace

TEST_CASE_FIXTURE(TwoPlatforms, "each platform runs the other's best once, and then no more") {
    CHECK(sweep().cross_applying.size() == 2);
    cross("a", {{1, 100}, {2, 50}, {3, 200}});
    CHECK(sweep().state == SweepState::running);
    cross("b", {{1, 100}, {2, 80}, {3, 40}});
    CHECK(sweep().state == SweepState::done);
    CHECK_FALSE(lease("a"));
    CHECK_FALSE(lease("b"));
    CHECK(from("a").efficiency == 0.5);
    CHECK(from("b").efficiency == 0.25);
    CHECK(matrix().score == 0.375);

    const std::string before = encode(matrix());
    restart();
    submit();
    for (const char* agent : {"a", "b"}) {
        const Job job = take(agent);
        CHECK(job.known.size() == 3);
        CHECK(std::ranges::all_of(job.known, &Known::settled));
        deliver(ending(job, {}));
    }
    CHECK(sweep(2).state == SweepState::done);
    CHECK(encode(matrix()) == before);
}

TEST_CASE_FIXTURE(TwoPlatforms, "a foreign best that wins becomes the best") {
    cross("a", {{1, 100}, {2, 50}, {3, 25}});
    CHECK(best("a").settings == point(3));
    CHECK(best("a").gain == 4);
    CHECK(sweep().results.at(0).settings == point(3));
    // What `b` was queued to run is no longer anyone's best.
    CHECK_FALSE(lease("b"));
    CHECK(sweep().state == SweepState::done);
    CHECK(matrix().bests.at("a") == point(3));
    CHECK(matrix().score == 1);
}

TEST_CASE_FIXTURE(TwoPlatforms, "a foreign best that only ties leaves the best alone") {
    Batch batch = ending(take("a", JobKind::cross_apply), {{1, 100}, {2, 50}, {3, 49}});
    batch.round.at(2).samples_ns.at(0) = 55;
    deliver(batch);
    CHECK(best("a").settings == point(2));
    CHECK(from("b").efficiency == 1);
    CHECK(from("b").raw_efficiency.value() > 1);
}

TEST_CASE_FIXTURE(TwoPlatforms, "settings that fail on the destination make a failed cell") {
    cross("a", {{1, 100}, {2, 50}, {3, 0}});
    CHECK(from("b").status == CellStatus::failed);
    CHECK(from("b").efficiency == 0);
    CHECK(from("b").reason == "crash: signal 11");
    CHECK_FALSE(lease("a"));
}

TEST_CASE_FIXTURE(TwoPlatforms, "with no agent a cell is missing, and its round stays queued") {
    leave("b");
    cross("a", {{1, 100}, {2, 50}, {3, 200}});
    CHECK(sweep().state == SweepState::done);
    CHECK(sweep().unserved == std::vector<std::string>{"b"});
    CHECK(from("a").status == CellStatus::missing);
    CHECK(matrix().scored_cells == 1);
    CHECK(matrix().score == 0.25);
    join("b");
    cross("b", {{1, 100}, {2, 80}, {3, 40}});
    CHECK(from("a").status == CellStatus::measured);
}

TEST_CASE_FIXTURE(TwoPlatforms, "a round that fails is a warning, and the next sweep owes it") {
    cross("b", {{1, 100}, {2, 80}, {3, 40}});
    const Job job = take("a", JobKind::cross_apply);
    deliver({.lease = job.lease, .end = JobState::failed, .error = "disk full"});
    CHECK(sweep().state == SweepState::done);
    CHECK(contains(sweep().warnings, "cross-application on a failed: disk full"));
    submit(on({"b"}));
    tune("b", {});
    CHECK(lease("a", 2));
}

TEST_CASE_FIXTURE(TwoPlatforms, "a round is cancelled only with the last sweep that waits for it") {
    submit(on({"b"}));
    tune("b", {});
    const Job job = take("a", JobKind::cross_apply);
    CHECK(cancel(1) == SweepState::cancelled);
    CHECK(renew("a", job));
    CHECK(cancel(2) == SweepState::cancelled);
    CHECK_FALSE(renew("a", job));
    CHECK_FALSE(lease("b"));
}

TEST_CASE_FIXTURE(TwoPlatforms, "a best that changes while a round is out gets its own round") {
    const Job job = take("a", JobKind::cross_apply);
    submit(on({"b"}));
    tune("b", {{1, 100}, {2, 80}, {3, 40}, {4, 20}});
    Batch batch = ending(job, {{1, 100}, {2, 50}, {3, 200}});
    SUBCASE("when the round comes with the job's end") { deliver(batch); }
    SUBCASE("when it comes before") {
        batch.end.reset();
        deliver(batch);
        deliver({.lease = job.lease, .number = 2, .end = JobState::done});
    }
    CHECK(sweep(2).state == SweepState::running);
    cross("a", {{1, 100}, {2, 50}, {4, 500}});
    CHECK(from("b").efficiency == 0.1);
}

TEST_CASE_FIXTURE(Site, "a best that crashes in cross-application reopens the final round") {
    join("a");
    join("b");
    submit();
    tune("a", {{1, 100}, {2, 50}, {4, 55}});
    tune("b", {{1, 100}, {3, 40}});
    deliver(ending(take("a", JobKind::cross_apply), {{1, 100}, {2, 0}, {3, 90}}));
    CHECK(best("a").settings == point(3));
    submit(on({"a"}));
    const Job job = take("a");
    CHECK(std::ranges::none_of(job.known, &Known::settled));
    deliver(ending(job, {{1, 100}, {3, 90}, {4, 55}}));
    CHECK(best("a").settings == point(4));
    submit(on({"a"}));
    CHECK(take("a").known.back().settled);
}

TEST_CASE_FIXTURE(Site, "a sweep over fewer values elsewhere does not cost a platform its best") {
    join("a");
    join("b");
    submit(on({"a"}));
    tune("a", {{1, 100}, {4, 50}});
    submit(on({"b"}, tiny("[1, 2]")));
    tune("b", {{1, 100}, {2, 40}});
    deliver(ending(take("a", JobKind::cross_apply), {{1, 100}, {2, 90}, {4, 50}}));
    CHECK(best("a").settings == point(4));
    CHECK_FALSE(lease("a"));
}

TEST_CASE("cross-application ends under noise, with no cell missing") {
    constexpr std::uint64_t values = 8;
    for (std::uint64_t seed = 0; seed < 12; ++seed) {
        CAPTURE(seed);
        Random random(seed);
        // The noise of a whole round outweighs the differences, so bests keep changing.
        const auto noisy_time = [&] { return 100 + static_cast<double>(random.below(12)) / 2; };
        Site site;
        std::vector<std::string> agents;
        while (agents.size() < 3 + seed % 3) {
            site.join(agents.emplace_back("p" + std::to_string(agents.size())));
        }
        site.submit(tiny("[1, 2, 3, 4, 5, 6, 7, 8]"));
        const auto run = [&](const Job& job) {
            Times times{{1, 150}};
            for (const std::int64_t x : candidates_of(job)) {
                times.emplace(x, random.below(40) == 0 ? 0 : noisy_time());
            }
            while (job.kind == JobKind::tune && times.size() < 3) {
                times.emplace(1 + random.below(values), noisy_time());
            }
            site.deliver(ending(job, times));
        };
        std::size_t jobs = 0;
        while (site.sweep().state == SweepState::running) {
            // All hold their jobs at once, and finish in any order.
            std::vector<Job> out;
            for (const std::string& agent : agents) {
                if (const auto job = site.lease(agent)) {
                    out.push_back(*job);
                }
            }
            random.shuffle(out);
            std::ranges::for_each(out, run);
            jobs += std::max<std::size_t>(out.size(), 1);
            // Each round brings a new pair of settings together.
            REQUIRE(jobs <= agents.size() * values * (values - 1) / 2);
        }
        CHECK(site.sweep().state == SweepState::done);
        const MatrixReport matrix = site.matrix();
        CHECK(matrix.cells.size() == agents.size() * (agents.size() - 1));
        CHECK(std::ranges::count(matrix.cells, CellStatus::missing, &Cell::status) == 0);

        site.submit({.kernel = "tiny"});
        for (const std::string& agent : agents) {
            site.tune(agent, {});
        }
        CHECK(site.sweep(2).state == SweepState::done);
    }
}
