// Strategies and transfer on made-up landscapes.
#include "tests/tuner/examples.hpp"
#include "tuner/search/history.hpp"
#include "tuner/search/replay.hpp"
#include "tuner/search/sources.hpp"

#include <algorithm>
#include <cmath>

using namespace crosstune;
using namespace crosstune::testing;
using namespace std::string_literals;

namespace {

const std::vector<std::string> learners{"local", "evolution", "model"};

space::Space landscape() {
    const Kernel kernel = kernel_over(R"x({"a": "range(1, 13)", "b": "range(1, 13)",
        "c": "range(1, 9)", "order": ["ijk", "ikj", "kij", "kji"]})x",
                                      R"("a + b < 22")");
    return {kernel, kernel.problem};
}

/// Of the 4,416 points, one is within 5% of the optimum.
History bowl(double best_a, double power = 1) {
    const space::Space space = landscape();
    History history{"bowl"};
    for (std::size_t i = 0; i < space.size(); ++i) {
        const space::Point p = space.point(i);
        const double time = (1 + 0.1 * std::abs(p[0] - best_a)) * (1 + 0.1 * std::abs(p[1] - 6.0)) *
                            (1 + 0.1 * std::abs(p[2] - 2.0)) * (p[3] == 2 ? 1 : 1.4);
        search::add_row(history, space.settings(p), std::pow(time, power));
    }
    return history;
}

double evaluations(const std::vector<History>& sources, search::ReplayOptions options = {}) {
    static const search::Recording recording(bowl(9));
    options.seeds = 5;
    options.stop_at_target = true;
    return search::replay(recording, sources, options).median_reached.value_or(HUGE_VAL);
}

} // namespace

TEST_CASE("every strategy proposes each point once, in batches of any size, whatever fails") {
    const Kernel kernel = kernel_over(
        R"x({"a": "range(7)", "b": ["x", "y", "z"], "c": [0.5, -1]})x", R"("a % 3 != 1 or c > 0")");
    const space::Space space(kernel, kernel.problem);
    for (const std::string& name : names_of(search::strategy_table())) {
        for (const std::size_t failing : {1, 2, 100}) {
            CAPTURE(name);
            const auto strategy = search::strategy_named(name).make({space, failing});
            space::PointSet seen;
            std::vector<space::Point> batch;
            while (const auto point = strategy->ask()) {
                REQUIRE((space.contains(*point) && seen.insert(*point).second));
                batch.push_back(*point);
                for (; seen.size() % 5 < 2 && !batch.empty(); batch.pop_back()) {
                    const std::size_t hash = space::PointHash{}(batch.back());
                    strategy->tell(batch.back(), hash % failing == 0
                                                     ? statistics::Cost{}
                                                     : statistics::Cost(1 + hash % 7));
                }
            }
            CHECK(seen.size() == space.size());
        }
    }
}

TEST_CASE("strategies that learn far outdo random search, in batches too") {
    CHECK(evaluations({}, {"random"}) > 200);
    for (const std::string& name : learners) {
        CAPTURE(name);
        CHECK(evaluations({}, {name}) < (name == "model" ? 60 : 200));
    }
    CHECK(evaluations({}, {.batch = 8}) < 100);
}

TEST_CASE("the model learns to avoid a failing region") {
    const space::Space space = landscape();
    const auto model = search::strategy_named("model").make({space});
    int late_failures = 0;
    for (int i = 0; i < 80; ++i) {
        const space::Point p = model->ask().value();
        const bool fails = p[0] + p[1] > 9;
        model->tell(
            p, fails ? statistics::Cost{}
                     : statistics::Cost(1 + static_cast<double>(space::PointHash{}(p) % 10) / 100));
        late_failures += fails && i >= 20 ? 1 : 0;
    }
    // At random, 36 of these 60 would fail.
    CHECK(late_failures < 18);
}

TEST_CASE("the model follows slopes to a corner of the space, however steep they are") {
    const Kernel kernel = kernel_over(R"({"a": [1, 2, 4, 8, 16], "b": [1, 2, 4, 8, 16],
        "c": [1, 2, 4, 8, 16], "d": [1, 2, 4, 8, 16], "e": [1, 2, 4, 8, 16],
        "f": [1, 2, 4, 8, 16]})");
    const space::Space space(kernel, kernel.problem);
    const space::Point corner{0, 4, 4, 0, 4, 0};
    for (const double factor : {1.05, 3.0}) {
        int spent = 0;
        for (std::uint64_t seed = 1; seed <= 5; ++seed) {
            const auto model = search::strategy_named("model").make({space, seed});
            for (space::Point p; p != corner && spent < 500; ++spent) {
                p = model->ask().value();
                const int steps = static_cast<int>(12 + p[0] - p[1] - p[2] + p[3] - p[4] + p[5]);
                model->tell(p, std::pow(factor, steps));
            }
        }
        CAPTURE(factor);
        CHECK(spent < 5 * 9);
    }
}

TEST_CASE("the model turns to random points once a tenth of the space has brought no gain") {
    const Kernel kernel = kernel_over(R"x({"a": "range(40)", "b": "range(10)"})x");
    const space::Space space(kernel, kernel.problem);
    const auto model = search::strategy_named("model").make({space});
    model->tell({0, 0}, 1.0);
    const auto bad_among_next = [&](int count) {
        int bad = 0;
        for (int i = 0; i < count; ++i) {
            const space::Point p = model->ask().value();
            model->tell(p, 1.0 + p[0] + p[1]);
            bad += p[0] + p[1] >= 24 ? 1 : 0;
        }
        return bad;
    };
    // Half of the space is bad.
    bad_among_next(10);
    CHECK(bad_among_next(30) < 11);
    CHECK(bad_among_next(60) > 20);
}

TEST_CASE("a similar source shortens the search, even a sparse one among misleading ones") {
    const double cold = evaluations({});
    CHECK(evaluations({bowl(9, 2)}) == 1);
    CHECK(evaluations({bowl(8)}) < cold / 2);
    CHECK(evaluations({bowl(8), bowl(9)}, {.sample = 100}) < cold / 2);
    CHECK(evaluations({bowl(9), bowl(9, -1), bowl(2, -1)}) < cold);
}

TEST_CASE("sources that say nothing are left out, and one that misleads is outlived") {
    CHECK(evaluations({bowl(9), bowl(8)}, {.shuffle = true}) == evaluations({}));
    CHECK(evaluations({bowl(9, -1)}) < 2 * evaluations({}));
}

TEST_CASE("a source of one point, or of equal times, has that point tried first") {
    const space::Space space = landscape();
    const space::Point known{2, 9, 5, 1};
    for (const std::vector<search::Observation>& history :
         {std::vector<search::Observation>{{known, 5.0}}, {{known, 5.0}, {{2, 9, 5, 2}, 5.0}}}) {
        const auto sources = std::make_shared<search::Sources>(space);
        REQUIRE(sources->add(history));
        const space::Point first =
            search::strategy_named("model").make({space, 1, sources})->ask().value();
        CHECK(std::ranges::count(history, first, &search::Observation::point) == 1);
    }
    CHECK_FALSE(search::Sources(space).add({{known, std::nullopt}}));
}

TEST_CASE("a history is carried over to other values and parameters") {
    const Kernel kernel = kernel_over(R"({"tile": [8, 16], "type": ["int", "a,b"], "new": [1, 2]})",
                                      "", R"({"new": 2})");
    const History history{"old",
                          {"gone", "tile", "type"},
                          {{{1L, 8.0, "int"s}, 50},
                           {{1L, 9L, "int"s}, 10},
                           {{1L, 64L, "a,b"s}, 20},
                           {{1L, 16L, "int"s}, 0},
                           {{1L, 8L, "float"s}, 1}}};
    const auto carried = search::observations_in(space::Space(kernel, kernel.problem), history);
    REQUIRE(carried.size() == 3);
    CHECK((carried[0].point == space::Point{1, 1, 1} && carried[0].cost == 20));
    CHECK((carried[1].point == space::Point{0, 0, 1} && carried[1].cost == 50));
    CHECK((carried[2].point == space::Point{1, 0, 1} && !carried[2].cost));
}

TEST_CASE("thinning keeps the best rows, and an even sample of the rest") {
    for (const int count : {2001, 2500, 30'000}) {
        std::vector<int> rows;
        std::generate_n(std::back_inserter(rows), count, [next = 0]() mutable { return next++; });
        rows = search::thinned(rows);
        REQUIRE(rows.size() == search::max_history_rows);
        CHECK(std::ranges::adjacent_find(rows, std::greater_equal{}) == rows.end());
        CHECK(rows[1000] == 1000);
        CHECK(rows.back() > 0.99 * count);
    }
}

TEST_CASE("a replay charges for failures, and ends with the space") {
    const History history{"tiny", {"x"}, {{{3L}, 10}, {{1L}, 0}, {{2L}, 40}, {{2L}, 20}}};
    const search::ReplayReport report =
        search::replay(search::Recording(history), {}, {.budget = 100, .seeds = 1});
    CHECK(report.runs.at(0).trace == std::vector{0.0, 0.5, 1.0});
    CHECK(report.median_reached == 3);
    CHECK_REFUSED(search::Recording({"bad", {"x"}, {{{1L}, 0}}}),
                  "bad: no variant in it is correct");
    CHECK_REFUSED(search::replay(search::Recording(history), {bowl(1)}, {}),
                  "bowl: none of its settings fit");
    CHECK_REFUSED(search::replay(search::Recording(history), {}, {.seeds = 0}),
                  "seeds: must be at least 1");
}
