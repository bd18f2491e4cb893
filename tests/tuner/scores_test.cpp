#include "schema/json/wire.hpp"
#include "system/file.hpp"
#include "system/random.hpp"
#include "system/text.hpp"
#include "tests/schema/refusal.hpp"
#include "tuner/analysis/scores/scores.hpp"
#include "tuner/analysis/scores/table_scores.hpp"

#include <algorithm>
#include <cmath>

using namespace crosstune;

namespace {

/// Equal to four decimal places.
bool near(std::optional<double> value, double expected) {
    return value && std::abs(*value - expected) < 5e-5;
}

std::string case_text(const std::string& name) {
    return read_file(std::filesystem::path(CROSSTUNE_CASES) / "scores" / name);
}

analysis::TableResults results_of(std::string_view text, const std::string& column = "") {
    exchange::CsvTable table(
        "t.csv",
        [&text](char* bytes, std::size_t size) {
            const std::size_t count = text.copy(bytes, size);
            text.remove_prefix(count);
            return count;
        },
        analysis::is_results_header);
    const analysis::TableLayout layout = analysis::find_layout(table, column);
    return analysis::read_results(table, layout, layout.better.value_or(exchange::Better::lower));
}

ScoreReport report_of(const std::string& text, const std::string& baseline = "") {
    return analysis::merge_reports(analysis::score_table(results_of(text), baseline));
}

void check_scores(const ScoreReport& report, const std::vector<double>& expected) {
    REQUIRE(report.implementations.size() == expected.size());
    for (std::size_t i = 0; i < expected.size(); ++i) {
        INFO(report.implementations[i].name, " scores ", report.implementations[i].score);
        CHECK(near(report.implementations[i].score, expected[i]));
    }
}

void check_matrix(const PortabilityScore& portability, double score,
                  const std::vector<double>& by_destination) {
    const MatrixReport& matrix = portability.matrix;
    CAPTURE(portability.name);
    CHECK(near(matrix.score, score));
    REQUIRE(matrix.platforms.size() == by_destination.size());
    for (std::size_t i = 0; i < by_destination.size(); ++i) {
        CHECK(near(matrix.by_destination.at(matrix.platforms[i]), by_destination[i]));
    }
}

std::vector<Performance> random_implementation(Random& random, const std::string& name) {
    std::vector<Performance> performances;
    for (int platform = 0; platform < 6; ++platform) {
        const std::uint64_t draw = random.below(1000);
        if (draw >= 100) {
            performances.push_back({name, "p" + std::to_string(platform),
                                    draw < 200 ? std::nullopt : std::optional<double>(draw)});
        }
    }
    return performances;
}

void check_unchanged(const ScoreReport& before, const ScoreReport& after) {
    for (std::size_t i = 0; i < before.implementations.size(); ++i) {
        const ImplementationScore& was = before.implementations[i];
        const ImplementationScore& is = after.implementations.at(i);
        CHECK(is.efficiency == was.efficiency);
        CHECK(is.score == was.score);
        CHECK(is.harmonic == was.harmonic);
    }
}

} // namespace

TEST_CASE("Marowka's tables 1 to 3: application efficiency") {
    const ScoreReport three = report_of(case_text("three-models.csv"));
    check_scores(three, {0.7222, 0.85, 0.6111});
    CHECK(near(three.implementations[0].harmonic, 0.6667));
    // The printed 78% for OpenACC is not the mean of its row: 100%, 50% and 50%.
    check_scores(report_of(case_text("four-models.csv")), {0.6667, 0.7833, 0.5278, 0.7417});
    const ScoreReport fixed = report_of(case_text("with-baseline.csv"), "Native");
    check_scores(fixed, {0.2333, 0.2833, 0.1833, 0.2611, 1});
    CHECK(fixed.baseline == "the implementation native");
}

TEST_CASE("Marowka's tables 4 to 6: portability efficiency") {
    const auto made_up = analysis::score_cross_applied(results_of(case_text("cross-applied.csv")));
    check_matrix(made_up.implementations.at(0), 0.7467, {0.84, 0.75, 0.65});
    check_matrix(made_up.implementations.at(1), 0.7833, {0.80, 0.85, 0.70});
    CHECK(near(made_up.implementations[0].matrix.by_source.at("A100"), 0.675));
    const auto real = analysis::score_cross_applied(results_of(case_text("jacobi-and-cfd.csv")));
    check_matrix(real.implementations.at(0), 0.8533, {0.93, 0.88, 0.75});
    check_matrix(real.implementations.at(1), 0.4633, {0.39, 0.54, 0.46});
    CHECK(encode(decode<PortabilityReport>(encode(real))) == encode(real));
}

TEST_CASE("under a fixed baseline, one more implementation changes no score") {
    const std::map<std::string, double> peaks{{"p0", 500}, {"p1", 700}, {"p2", 900}, {"p3", 50}};
    int changed_under_best = 0;
    for (std::uint64_t seed = 0; seed < 200; ++seed) {
        CAPTURE(seed);
        Random random(seed);
        std::vector<Performance> before{{"native", "p0", 600.0}};
        for (const char* name : {"native", "a", "b"}) {
            std::ranges::copy(random_implementation(random, name), std::back_inserter(before));
        }
        std::vector<Performance> after = before;
        std::ranges::copy(random_implementation(random, "new"), std::back_inserter(after));
        after.push_back({"new", "its own platform", 1.0});
        check_unchanged(analysis::score_against_implementation(before, "native"),
                        analysis::score_against_implementation(after, "native"));
        check_unchanged(analysis::score_against_values(before, peaks, "peaks"),
                        analysis::score_against_values(after, peaks, "peaks"));
        if (analysis::score_against_best(before).implementations[0].score !=
            analysis::score_against_best(after).implementations[0].score) {
            ++changed_under_best;
        }
    }
    CHECK(changed_under_best > 0);
}

TEST_CASE("an unsupported platform zeroes the harmonic mean, in its own class only") {
    const ScoreReport report = report_of("Device,Device type,a,b,c\n"
                                         "p,CPU,1,X,n/a\nq,GPU,1,2,-\nr,gpu,1,4,\n");
    check_scores(report, {1, 0.375, 0});
    const ImplementationScore& b = report.implementations[1];
    CHECK(b.harmonic == 0);
    CHECK(b.coverage.supported == 2);
    CHECK(b.coverage.platforms == 3);
    CHECK_FALSE(b.efficiency.at("p"));
    CHECK(b.by_class.at("cpu").score == 0);
    CHECK(near(b.by_class.at("gpu").harmonic, 0.3333));
    CHECK(encode(decode<ScoreReport>(encode(report))) == encode(report));
}

TEST_CASE("a fixed baseline can be beaten, and covers only its own platforms") {
    const ScoreReport report = report_of("platform,a,native\np,1,2\nq,2,2\nr,1,X\n", "native");
    check_scores(report, {1.5, 1});
    CHECK(report.without_baseline == std::vector<std::string>{"r"});
    CHECK_REFUSED(report_of("platform,a,native\np,1,2\n", "nativ"), "did you mean \"native\"?");
    CHECK_REFUSED(report_of("platform,a,native\np,1,X\n", "native"), "supports no platform");
    CHECK_REFUSED(analysis::score_against_best({{"a", "p", std::nan("")}}), "a on p");
    CHECK_REFUSED(analysis::score_against_values({}, {{"p", 0}}, "peak"), "peak on p");
}

TEST_CASE("peaks come as a column or as rows, and are not implementations") {
    for (const std::string text :
         {"implementation,platform,gflops,peak_gflops\na,p,1,4\na,q,3,4\n",
          "implementation,platform,gflops\nPeak,p,4\nPeak,q,4\na,p,1\na,q,3\n",
          "platform,a (GB/s),Peak (GB/s)\np,1,4\nq,3,4\n",
          "implementation,p (GB/s),q (GB/s)\na,1,3\npeak,4,4\n"}) {
        CAPTURE(text);
        check_scores(report_of(text, "peak"), {0.5});
        check_scores(report_of(text), {1});
    }
    CHECK_REFUSED(report_of("platform,a\np,1\n", "peak"), "no peaks");
    CHECK_REFUSED(report_of("model,platform,time,peak gflops\na,p,1,4\n"), "in the unit");
    CHECK_REFUSED(report_of("model,platform,gflops,peak\na,p,1,4\nb,p,1,5\n"), "another peak");
}

TEST_CASE("table 1 scores the same in every form") {
    for (const std::string text :
         {"Run times\n\nDevice;OpenACC;OpenMP;Kokkos;Mean\nA100;3,0;4;6;4,3\nP100;5;2,5;7,5;5\n"
          "MI250;6;5;4;5\nTotal;14;11,5;17,5;\n",
          "Model\tA100\tP100\tMI250\nOpenACC\t30\t50\t60\nOpenMP\t40\t25\t50\nKokkos\t60\t75\t40",
          "Machine,ours\n,Time (s),ARCH,Language,Notes\n0,30,A100,OpenACC,new\n1,50,P100,openacc\n"
          "2,60,MI250,OpenACC\n3,40,a100,OpenMP\n4,25,P100,OpenMP\n5,50,MI250,OpenMP\n"
          "6,60,A100,Kokkos\n7,75,P100,Kokkos\n8,40,MI250,Kokkos\n"}) {
        CAPTURE(text);
        check_scores(report_of(text), {0.7222, 0.85, 0.6111});
    }
}

TEST_CASE("headings say which way is better") {
    for (const char* heading : {"GFLOPS", "GB/s", "gb_s", "ns/day", "cells per second", "app eff",
                                "GFLOP/J", "energy efficiency"}) {
        CHECK_MESSAGE(exchange::better_by_heading(heading) == exchange::Better::higher,
                      std::string(heading));
    }
    for (const char* heading :
         {"time", "time_ns", "Runtime (s)", "ms/step", "s per GB", "time/ms"}) {
        CHECK_MESSAGE(exchange::better_by_heading(heading) == exchange::Better::lower,
                      std::string(heading));
    }
    CHECK_FALSE(exchange::better_by_heading("fom"));
    const std::string both = "model,platform,time,gflops\na,p,1,5\n";
    CHECK_REFUSED(results_of(both), "choose one with --column");
    CHECK(results_of(both, "GFLOPS").problems.at(0).results.at(0).value == 5);
}

TEST_CASE("results are repeats only if nothing tells them apart") {
    const auto sizes = results_of("size,model,platform,time\n1024,a,p,1\n1024.0,b,P\u200b,2\n");
    REQUIRE(sizes.problems.size() == 1);
    CHECK(sizes.problems[0].results.at(1).platform == "p");
    CHECK_REFUSED(results_of("model,platform,device,time\na,CUDA,A100,1\na,CUDA,V100,2\n"),
                  "column 3 (device): only this column tells the row from line 2");
    const auto zones = results_of("model,platform,time,date\na,p,2,2024-01-01T09:00:00Z\n"
                                  "a,p,1,2024-01-01T10:00:00+02:00\n");
    CHECK(zones.problems.at(0).results.at(0).value == 0.5);
}

TEST_CASE("problems are scored apart, and the latest of repeated results counts") {
    const std::string head = "problem,application,platform,fom,date\nsmall,b,p,1,\n";
    const ScoreReport apart = report_of(head + "small,a,p,2,\nlarge,a,p,10,\nlarge,b,p,40,\n");
    check_scores(apart, {1, 0.5, 1, 0.25});
    CHECK(apart.implementations[2].problem == "large");
    const auto repeated = [&](const std::string& first, const std::string& second) {
        return head + "small,a,p,4," + first + "\nsmall,a,p,2," + second + "\n";
    };
    check_scores(report_of(repeated("2024-10-01", "2024-9-30 23:59")), {1, 0.25});
    check_scores(report_of(repeated("01.02.2024", "02.01.2024")), {1, 0.25});
    check_scores(report_of(repeated("01/31/2024", "02/01/2024")), {1, 0.5});
    check_scores(report_of(repeated("", "")), {1, 0.5});
    CHECK(results_of(repeated("", "")).notes.at(0).ends_with("the best counts"));
    CHECK_REFUSED(report_of(repeated("01/02/2024", "02/01/2024")), "line 4, column 5 (date)");
}

TEST_CASE("efficiencies are taken as they are") {
    const std::string head = "application,platform,app eff\n";
    check_scores(report_of(head + "a,p,0.5\na,q,25%\na,r,0\n"), {0.375});
    CHECK_REFUSED(report_of(head + "a,p,50\n"), "from 0 to 1");
}

TEST_CASE("cross-applied cells may fail, be missing, or beat the destination's own settings") {
    const auto score_of = [](const std::string& rows) {
        return analysis::score_cross_applied(results_of("platform,settings_from,gflops\n" + rows))
            .implementations.at(0);
    };
    const PortabilityScore score = score_of("p,p,10\np,q,20\np,r,5\nq,q,10\nq,p,X\nr,r,10\n");
    CHECK(near(score.matrix.score, (1 + 0.25 + 0) / 3));
    CHECK(score.matrix.scored_cells == 3);
    CHECK(score.matrix.cells.at(2).raw_efficiency == 2);
    CHECK(score.harmonic == 0);
    CHECK(score_of("p,p,10\n").matrix.score == 0);
    CHECK(score_of("p,p,10\nq,q,X\n").matrix.without_best == std::vector<std::string>{"q"});
    CHECK_REFUSED(score_of("p,p,10\nq,p,5\n"), "t.csv: q has no result with the settings from q");
}

TEST_CASE("a name that is in one row only is pointed out") {
    CHECK(results_of(case_text("three-models.csv")).notes.empty());
    const analysis::TableResults results =
        results_of(case_text("three-models.csv") + "OpenMP.,A100,9\n");
    CHECK(results.notes.at(0).starts_with("t.csv: line 11: \"OpenMP.\" is in no other row"));
}

TEST_CASE("bad tables are refused by place") {
    const std::string head = "implementation,platform,time\na,p,1\n";
    for (const std::string cell : {"0", "-3", "NaN", "inf", "1e-320", "fast"}) {
        CHECK_REFUSED(report_of(head + "b,p," + cell + "\n"), "t.csv: line 3, column 3 (time)");
    }
    CHECK_REFUSED(report_of(head + ",p,2\n"), "line 3, column 1 (implementation)");
    CHECK_REFUSED(report_of(head + std::string(201, 'b') + ",p,2\n"), "at most 200 bytes");
    CHECK_REFUSED(report_of("platform,a,b\np,1,2\nMeasured in May\n"), "line 3, column 1");
    CHECK_REFUSED(report_of("platform,a,A\np,1,2\n"), "the same heading");
    CHECK_REFUSED(report_of("platform,a (s),b (ms)\np,1,2\n"), "differ in their units");
    CHECK_REFUSED(report_of("platform,class,a\np,cpu,1\np,gpu,1\n"), "line 3, column 2 (class)");
    CHECK_REFUSED(report_of("implementation,time\na,1\n"), "no column is headed \"platform\"");
    CHECK_REFUSED(report_of("implementation,platform,time\n"), "no results follow");
    std::string many = head;
    for (std::size_t i = 0; i < analysis::most_table_platforms; ++i) {
        many += "a,p" + std::to_string(i) + ",1\n";
    }
    CHECK_REFUSED(report_of(many), "at most 500 platforms");
}
