#include "schema/json/wire.hpp"
#include "system/random.hpp"
#include "tests/tuner/examples.hpp"
#include "tuner/analysis/advice/advice.hpp"
#include "tuner/analysis/matrix.hpp"
#include "tuner/analysis/roofline.hpp"

#include <algorithm>
#include <bit>

using namespace crosstune;
using doctest::Approx;

namespace {

/// The point 12 is a=1, b=2.
Settings point(std::int64_t digits) { return {{"a", digits / 10}, {"b", digits % 10}}; }

/// The platforms are called 0, 1, and so on. A negative efficiency is an unconfirmed one.
analysis::EfficiencyTable table_of(const std::vector<std::map<std::int64_t, double>>& platforms) {
    analysis::EfficiencyTable table;
    for (const auto& column : platforms) {
        const auto best =
            std::ranges::max_element(column, {}, [](const auto& entry) { return entry.second; });
        const std::size_t platform =
            table.add_platform(std::to_string(table.platforms().size()), point(best->first));
        for (const auto& [digits, efficiency] : column) {
            table.set(platform, encode(point(digits)), {std::abs(efficiency), efficiency >= 0});
        }
    }
    return table;
}

Move move_to(const std::map<std::int64_t, double>& destination) {
    return analysis::advise(table_of({{{11, 1}, {12, 0.99}, {21, 0.97}, {22, 0.5}}, destination}),
                            0, 0.9)
        .moves.at(0);
}

std::uint64_t union_of(const std::vector<std::uint64_t>& masks, std::uint64_t chosen) {
    std::uint64_t all = 0;
    for (std::size_t i = 0; i < masks.size(); ++i) {
        all |= (chosen >> i & 1) != 0 ? masks[i] : 0;
    }
    return all;
}

} // namespace

TEST_CASE("advice: keep, switch to a near-tie, retune, or measure first") {
    CHECK(move_to({{11, 0.93}, {12, 0.95}, {22, 1}}).action == Action::keep);
    CHECK(move_to({{11, 0.91}, {12, 0.99}, {22, 1}}).action == Action::switch_settings);
    CHECK(move_to({{11, 0}, {12, 0.92}, {22, 1}}).action == Action::switch_settings);
    // 21 does well there, but is no near-tie at the source.
    const Move retune = move_to({{11, 0.4}, {12, 0.7}, {21, 0.99}, {22, 1}});
    CHECK(retune.action == Action::retune);
    CHECK(retune.expected_loss.value_or(0) == Approx(0.6));
    CHECK(retune.near_tie.value_or(Alternative{}).settings == point(12));
    CHECK(move_to({{22, 1}}).action == Action::measure);
    CHECK(move_to({{11, -0.99}, {22, 1}}).action == Action::measure);
}

TEST_CASE("the causes' shares sum to the loss when every mixture is measured") {
    const Move move = move_to({{11, 0.2}, {12, 0.3}, {21, 0.8}, {22, 1}});
    REQUIRE(move.causes.size() == 2);
    CHECK(move.causes[0].parameter == "a");
    CHECK(move.causes[0].loss.value_or(0) == Approx(0.65));
    CHECK(move.causes[1].loss.value_or(0) == Approx(0.15));
}

TEST_CASE("a cause that no pair isolates is unknown, and its measurements are wanted") {
    const AdviceReport report =
        analysis::advise(table_of({{{11, 1}}, {{11, 0.2}, {22, 1}}}), 0, 0.9);
    CHECK_FALSE(report.moves.at(0).causes.at(0).loss);
    REQUIRE(report.missing.size() == 2);
    CHECK(report.missing[0].platform == "1");
    CHECK(report.missing[0].settings == point(21));
}

TEST_CASE("the best mean and the best worst case can differ, and neither may fail or be missing") {
    const PortableReport report =
        analysis::most_portable(table_of({{{11, 1}, {12, 0.75}, {13, 0.99}, {14, 0.99}},
                                          {{11, 1}, {12, 0.75}, {13, 0.99}, {14, 0.99}},
                                          {{11, 0.5}, {12, -0.7}, {13, 0}, {15, 1}}}),
                                0.9);
    CHECK(report.candidates == 2);
    CHECK(report.by_mean.value_or(PortableChoice{}).settings == point(11));
    CHECK(report.by_worst_case.value_or(PortableChoice{}).settings == point(12));
    CHECK(report.by_worst_case.value_or(PortableChoice{}).unconfirmed ==
          std::vector<std::string>{"2"});
    CHECK(report.cover.size() == 2);
    const auto is_wanted = [&](std::int64_t digits) {
        return std::ranges::count(report.missing, point(digits), &Wanted::settings);
    };
    CHECK(is_wanted(12) == 1);
    CHECK(is_wanted(13) == 0);
    CHECK(is_wanted(14) == 1);
}

TEST_CASE("the cover is as small as brute force finds") {
    Random random(7);
    for (int trial = 0; trial < 300; ++trial) {
        std::vector<std::uint64_t> masks(1 + random.below(10));
        std::vector<std::vector<bool>> sets;
        for (std::uint64_t& mask : masks) {
            mask = random.below(512);
            mask &= random.below(512);
            std::vector<bool>& set = sets.emplace_back();
            for (int element = 0; element < 9; ++element) {
                set.push_back((mask >> element & 1) != 0);
            }
        }
        const std::uint64_t everything = union_of(masks, UINT64_MAX);
        int fewest = 99;
        for (std::uint64_t chosen = 0; chosen < 1U << masks.size(); ++chosen) {
            fewest = union_of(masks, chosen) == everything ? std::min(fewest, std::popcount(chosen))
                                                           : fewest;
        }
        const analysis::Cover cover = analysis::smallest_cover(sets);
        std::uint64_t chosen = 0;
        for (const std::size_t set : cover.chosen) {
            chosen |= 1U << set;
        }
        CHECK(union_of(masks, chosen) == everything);
        CHECK(std::ssize(cover.chosen) == fewest);
        CHECK(cover.minimal);
    }
}

TEST_CASE("a matrix over kernels counts failures as 0 and leaves missing cells out") {
    const auto matrix = [](const char* kernel, CellStatus status,
                           std::optional<double> efficiency) {
        return MatrixReport{
            .kernel = kernel,
            .platforms = {"a", "b"},
            .cells = {
                {.source = "a", .destination = "b", .status = status, .efficiency = efficiency}}};
    };
    const MatrixReport mean = analysis::average_matrices(
        {matrix("k", CellStatus::measured, 0.8), matrix("l", CellStatus::failed, 0),
         matrix("m", CellStatus::missing, std::nullopt)});
    REQUIRE(mean.cells.size() == 2);
    CHECK(mean.cells[0].efficiency == 0.4);
    CHECK(mean.cells[0].kernels == 2);
    CHECK(mean.cells[1].status == CellStatus::missing);
    CHECK(mean.scored_cells == 1);
}

TEST_CASE("a kernel's bytes go at the bandwidth of its own mix of reads and writes") {
    const auto time_with = [](int read, int written) {
        const Kernel kernel = testing::kernel_with(
            {{"work", R"({"bytes": 120})"},
             {"arguments", R"([{"name": "a", "type": "f64", "role": "out", "shape": [)" +
                               std::to_string(written) +
                               R"(]}, {"name": "b", "type": "f64", "shape": [)" +
                               std::to_string(read) + "]}]"}});
        const Roofs roofs{{"bandwidth", 12e9}, {"bandwidth_0", 12e9}, {"bandwidth_50", 6e9}};
        return analysis::roofline_time_ns(kernel, kernel.problem, roofs).value_or(0);
    };
    CHECK(time_with(1000, 1) == Approx(10));
    CHECK(time_with(300, 100) == Approx(15));
    CHECK(time_with(100, 100) == Approx(20));
    CHECK(time_with(100, 900) == Approx(20));
}

TEST_CASE("the roofline's time is that of the tighter roof, at the kernel's precision") {
    const testing::Members::value_type work{"work", R"({"bytes": 100, "flops": 1000})"};
    const Kernel doubles = testing::kernel_with({work});
    const Kernel floats =
        testing::kernel_with({work, testing::with_argument(R"("type": "f32", "shape": [99])")});
    const Roofs roofs = analysis::parse_peak("a: b:bandwidth=10,fp32=200,fp64=50").second;
    CHECK(analysis::roofline_time_ns(doubles, doubles.problem, roofs).value_or(0) == Approx(20));
    CHECK(analysis::roofline_time_ns(floats, floats.problem, roofs).value_or(0) == Approx(10));
    CHECK_FALSE(analysis::roofline_time_ns(testing::kernel_with(), doubles.problem, roofs));
    for (const char* wrong : {"a", "a:fp16=1", "a:fp32=0", "a:fp32=nan", "a:fp32"}) {
        CHECK_REFUSED(analysis::parse_peak(wrong), "GFLOP/s");
    }
}
