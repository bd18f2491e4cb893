#include "schema/json/wire.hpp"
#include "tests/tuner/examples.hpp"
#include "tuner/analysis/matrix.hpp"
#include "tuner/analysis/meetings.hpp"

#include <cmath>
#include <list>

using namespace crosstune;
using namespace crosstune::testing;
using doctest::Approx;

namespace {

Settings settings_with(std::int64_t a) { return {{"a", a}}; }

Measurement steady(std::int64_t a, double time_ns) {
    return {.settings = settings_with(a), .samples_ns = std::vector(7, time_ns)};
}

statistics::PlatformResults results(const std::string& name, std::int64_t best,
                                    const statistics::Round& round) {
    return {.platform = {.name = name}, .best = settings_with(best), .rounds = {round}};
}

bool any_settings(const Settings& /*settings*/) { return true; }

Kernel example_kernel() { return kernel_over(R"x({"a": "range(10)"})x", R"("a != 9")"); }

struct PairedRule : analysis::ComparisonRule {
    explicit PairedRule(const statistics::PlatformResults& given) : results(given) {
        platform = results.platform.name;
        best =
            analysis::has_sound_best(kernel, kernel.problem, results) ? results.best : std::nullopt;
    }
    space::Translation carry(const Settings& settings) const override {
        return space::translate(kernel, kernel.problem, results.platform, settings);
    }
    analysis::Comparison compare(const std::string& settings, bool /*details*/) const override {
        return analysis::compare_paired(kernel, kernel.problem, results,
                                        decode<Settings>(settings));
    }
    void for_each_near_tie(const std::function<void(const std::string&)>& visit) const override {
        for (const Settings& tie : results.near_ties()) {
            visit(encode(tie));
        }
    }

    Kernel kernel = example_kernel();
    const statistics::PlatformResults& results;
};

MatrixReport matrix_of(const std::vector<statistics::PlatformResults>& all_results) {
    std::list<PairedRule> rules;
    std::vector<const analysis::ComparisonRule*> platforms;
    for (const statistics::PlatformResults& one : all_results) {
        platforms.push_back(&rules.emplace_back(one));
    }
    return analysis::make_matrix(platforms);
}

} // namespace

TEST_CASE("the fastest correct and eligible entry wins") {
    statistics::Round round{steady(1, 30), steady(2, 20), steady(3, 10)};
    round[2].status = Status::wrong_result;
    CHECK(statistics::pick_winner(round, {}, any_settings) == settings_with(2));
    CHECK(statistics::pick_winner(round, settings_with(3), any_settings) == settings_with(2));
    CHECK(statistics::pick_winner(round, settings_with(2), [](const Settings& settings) {
              return settings != settings_with(2);
          }) == settings_with(1));
    CHECK_FALSE(statistics::pick_winner({round[2]}, settings_with(3), any_settings));
}

TEST_CASE("a challenger wins only when its interval excludes a tie") {
    statistics::Round round{steady(1, 100), steady(2, 99)};
    CHECK(statistics::pick_winner(round, settings_with(1), any_settings) == settings_with(2));
    round[1].samples_ns[3] = 101;
    CHECK(statistics::pick_winner(round, settings_with(1), any_settings) == settings_with(1));
    CHECK(statistics::pick_winner(round, {}, any_settings) == settings_with(2));
}

TEST_CASE("the lowest median does not win if it loses nearly every pass") {
    const statistics::Round round{
        {.settings = settings_with(1), .samples_ns = {51, 51, 51, 51, 60, 101, 101, 101, 101}},
        {.settings = settings_with(2), .samples_ns = {50, 50, 50, 50, 90, 100, 100, 100, 100}}};
    CHECK(statistics::pick_winner(round, {}, any_settings) == settings_with(2));
}

TEST_CASE("a time that is absent, zero, negative or NaN is never a best or an efficiency") {
    for (const Measurement& broken : {Measurement{settings_with(2)}, steady(2, 0), steady(2, -1),
                                      steady(2, NAN), steady(2, INFINITY)}) {
        const statistics::Round round{broken, steady(1, 100)};
        CHECK(statistics::pick_winner(round, {}, any_settings) == settings_with(1));
        CHECK(statistics::pick_winner(round, settings_with(2), any_settings) == settings_with(1));
        const MatrixReport matrix = matrix_of({results("x", 2, {}), results("y", 1, round)});
        CHECK(matrix.cells.at(0).status == CellStatus::missing);
    }
}

TEST_CASE("a pairing comes from the latest round that holds both") {
    statistics::PlatformResults history = results("x", 1, {steady(1, 10), steady(2, 40)});
    history.rounds.push_back({steady(1, 30), steady(2, 60)});
    history.rounds.push_back({steady(2, 1), steady(3, 1)});
    CHECK(history.pairing(settings_with(2))->efficiency().value == 0.5);
    CHECK(history.pairing(settings_with(2))->gain().value == 2);
    CHECK_FALSE(history.pairing(settings_with(3)));
}

TEST_CASE("near-ties are the closest four within 2%") {
    statistics::PlatformResults close =
        results("x", 0,
                {steady(0, 1000), steady(1, 1030), steady(2, 1015), steady(3, 1005),
                 steady(4, 1010), steady(5, 1001), steady(6, 1018)});
    CHECK(close.near_ties() ==
          std::vector{settings_with(5), settings_with(3), settings_with(4), settings_with(2)});
    close.failures[settings_with(5)] = {};
    close.rounds.push_back({steady(0, 1000), steady(3, 2000)});
    CHECK(close.near_ties() == std::vector{settings_with(4), settings_with(2), settings_with(6)});
}

TEST_CASE("the matrix gives the published portability efficiencies") {
    // OpenACC in Table 4 of the portability-efficiency paper, which gives GFLOP/s.
    const auto row = [](double first, double second, double third) {
        return statistics::Round{steady(1, 1 / first), steady(2, 1 / second), steady(3, 1 / third)};
    };
    const MatrixReport matrix =
        matrix_of({results("A100", 1, row(100, 88, 80)), results("P100", 2, row(60, 80, 60)),
                   results("MI250", 3, row(36, 42, 60))});
    CHECK(*matrix.score == Approx(0.7467).epsilon(1e-4));
    CHECK(*matrix.by_destination.at("A100") == Approx(0.84));
    CHECK(*matrix.by_destination.at("P100") == Approx(0.75));
    CHECK(*matrix.by_destination.at("MI250") == Approx(0.65));
    CHECK(*matrix.by_source.at("A100") == Approx(0.675));
    CHECK(matrix.scored_cells == 6);
}

TEST_CASE("a failed cell scores 0 and a missing one is left out") {
    std::vector all_results{results("x", 1, {steady(1, 10), steady(2, 20)}),
                            results("y", 2, {steady(2, 10)}), results("z", 3, {steady(3, 10)}),
                            statistics::PlatformResults{.platform = {.name = "none"}}};
    all_results[1].failures[settings_with(1)] = {settings_with(1), Status::crash, "SIGSEGV"};
    const MatrixReport matrix = matrix_of(all_results);
    REQUIRE(matrix.cells.size() == 6);
    CHECK(matrix.cells[0].status == CellStatus::failed);
    CHECK(matrix.cells[0].efficiency == 0);
    CHECK(matrix.cells[0].reason == "crash: SIGSEGV");
    CHECK(matrix.cells[1].status == CellStatus::missing);
    CHECK_FALSE(matrix.cells[1].efficiency);
    CHECK_FALSE(matrix.by_destination.at("z"));
    CHECK(matrix.score == 0.25);
    CHECK(matrix.scored_cells == 2);
    CHECK(join(matrix.without_best) == "none");
}

TEST_CASE("a best that a constraint now forbids is withdrawn from the matrix") {
    const MatrixReport matrix = matrix_of({results("x", 9, {}), results("y", 1, {})});
    CHECK(matrix.platforms == std::vector<std::string>{"y"});
    CHECK(matrix.without_best == std::vector<std::string>{"x"});
}

TEST_CASE("a tie above 1 shows as 1, with the range over the source's near-ties") {
    const Cell cell = matrix_of({results("x", 1, {steady(1, 100), steady(3, 101)}),
                                 results("y", 2, {steady(2, 101), steady(1, 100), steady(3, 404)})})
                          .cells.at(0);
    CHECK(cell.efficiency == 1);
    CHECK(cell.raw_efficiency == 1.01);
    CHECK(cell.near_tie_range->low == 0.25);
    CHECK(cell.near_tie_range->high == 1);
}

TEST_CASE("one platform scores 0, and unmeasured pairs have no score") {
    CHECK(matrix_of({results("x", 1, {})}).score == 0);
    CHECK_FALSE(matrix_of({results("x", 1, {}), results("y", 2, {})}).score);
}

TEST_CASE("cross-application runs each pair once") {
    const Kernel kernel = example_kernel();
    std::vector all_results{results("x", 1, {steady(1, 100), steady(4, 101)}), results("y", 1, {}),
                            results("z", 2, {}), results("to", 2, {steady(2, 10)})};
    statistics::PlatformResults& destination = all_results.back();
    const auto unpaired = [&] {
        std::vector<analysis::Meetings> meetings(all_results.begin(), all_results.end());
        std::vector<analysis::Meetings*> all;
        all.reserve(meetings.size());
        for (analysis::Meetings& one : meetings) {
            all.push_back(&one);
        }
        return all.back()->unpaired(kernel, kernel.problem, destination.platform, all);
    };
    CHECK(unpaired() == std::vector{settings_with(1), settings_with(4)});
    destination.rounds.push_back({steady(2, 10), steady(1, 20)});
    destination.failures[settings_with(4)] = {};
    CHECK(unpaired().empty());
}
