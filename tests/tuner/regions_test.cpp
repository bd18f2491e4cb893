#include "tuner/regions/expected_output.hpp"
#include "tuner/regions/region_search.hpp"

#include <doctest/doctest.h>

namespace crosstune {
namespace {

std::optional<std::string> output_difference(const std::string& first, const std::string& second,
                                             const std::string& got, const std::string& name = "") {
    regions::ExpectedOutput expected({.rtol = 1e-6});
    expected.learn({{name, first}});
    expected.learn({{name, second}});
    return expected.difference({{name, got}});
}

TEST_CASE("an application's output passes with other timings, rounding and order") {
    using Texts = std::array<std::string, 3>;
    for (const auto& [first, second, got] : std::vector<Texts>{
             {"e = 1.2345678", "e = 1.2345678", "e =   1.2345679\r\n"},
             {"e 1.23456D+02", "e 1.23456D+02", "e 1.23457D+02"},
             {"sum 5 in 0.31", "sum 5 in 0.33", "sum 5 in 0.10"},
             {"took 2 s", "took 2 s", "took 900 ms"},
             {"Elapsed time = 3", "Elapsed time = 3", "Elapsed time = 1"},
             {"time 2.50000000E-01", "time 2.50000000E-01", "time 1.25000000E-01"},
             {"at 06:32:20", "at 06:32:21", "at 07:01:00"},
             {"Copy 9123.4 0.012", "Copy 9001.7 0.012", "Copy 15000.1 0.007"},
             {"rank 0: 7\nrank 1: 9", "rank 0: 7\nrank 1: 9", "rank 1: 9\nrank 0: 7"},
             {"in /tmp/abc\nok", "in /tmp/xyz\nok", "in /tmp/qrs\nok"}}) {
        CHECK(output_difference(first, second, got) == std::nullopt);
    }
}

TEST_CASE("a file is checked though its name has a process id, or is said not to be") {
    regions::ExpectedOutput expected({.rtol = 1e-6});
    expected.learn({{"out.17", "sum 5"}, {"core.ab", "x"}});
    expected.learn({{"out.250", "sum 5"}, {"core.cd", "x"}});
    CHECK(expected.difference({{"out.301", "sum 5"}}) == std::nullopt);
    CHECK(expected.difference({{"out.301", "sum 6"}}).has_value());
    CHECK(expected.unchecked() == std::vector<std::string>{"core.ab"});
}

TEST_CASE("an application's output fails with another result") {
    using Texts = std::array<std::string, 3>;
    for (const auto& [first, second, got] : std::vector<Texts>{
             {"e = 1.2345678", "e = 1.2345678", "e = 1.2345978"},
             {"f 1e-20", "f 1e-20", "f 2e-20"},
             {"count 100000000000", "count 100000000000", "count 100000000001"},
             {"sum 5 in 0.31", "sum 5 in 0.33", "sum 6 in 0.31"},
             {"time 0.3 energy 1.2345678", "time 0.4 energy 1.2345678", "time 0.3 energy 1.3"},
             {"residual 9.91e4 wall 0.312", "residual 9.91e4 wall 0.345",
              "residual 9.79e4 wall 0.3"},
             {"at the final time: 99172.38", "at the final time: 99172.38",
              "at the final time: 97980.65"},
             {"wind 3.21456 m/s", "wind 3.21456 m/s", "wind 3.31456 m/s"},
             {"e 1.5", "e 1.5", "e nan"},
             {"e 1.5", "e 1.5", "e -1.5"},
             {"PASSED", "PASSED", "FAILED"},
             {"step 1\nstep 2", "step 1\nstep 2", "step 1"},
             {"ok", "ok", ""}}) {
        CAPTURE(got);
        CHECK(output_difference(first, second, got).has_value());
    }
}

TEST_CASE("a file of data has the tolerance too") {
    const auto bytes = [](double real, std::int64_t count) {
        return std::string(reinterpret_cast<const char*>(&real), 8) +
               std::string(reinterpret_cast<const char*>(&count), 8);
    };
    CHECK(output_difference(bytes(0.3, 5), bytes(0.3, 5), bytes(0.1 + 0.2, 5), "f") ==
          std::nullopt);
    CHECK(output_difference(bytes(0.3, 5), bytes(0.3, 5), bytes(0.31, 5), "f").has_value());
    CHECK(output_difference(bytes(0.3, 5), bytes(0.3, 5), bytes(0.3, 6), "f") ==
          "f differs at byte 8");
}

/// A run of a region whose calls differ a thousandfold, and take `factor` times as long with one
/// thread.
regions::RegionCalls simulated_run(const RegionPlan& plan, double factor, Random& noise) {
    RegionRecord record{.code = 1, .device = 2, .open = 1, .calls = 300};
    Random work(7);
    for (std::size_t call = 0; call < 300; ++call) {
        const bool is_changed = call < plan.launches.size() && plan.launches[call][0] == 1;
        record.total_ns += record.bucket_ns.emplace_back(static_cast<std::int64_t>(
            (1000 << work.below(11)) * (is_changed ? factor : 1) * (1 + 0.04 * noise.uniform())));
    }
    return regions::merge_records({{{}, {record}}}).front();
}

TEST_CASE("calls whose work differs are not compared as if it were equal") {
    for (std::int64_t seed = 0; seed < 20; ++seed) {
        for (const double factor : {0.9, 1.1}) {
            Random noise(seed);
            regions::RegionSearch search({simulated_run({}, 1, noise), simulated_run({}, 1, noise)},
                                         {}, {.seed = seed}, {}, true);
            while (const regions::Trial* trial = search.trial()) {
                search.take({simulated_run(trial->plan(), factor, noise)});
            }
            CHECK(search.expected_gain() ==
                  doctest::Approx(std::max(1 / factor, 1.0)).epsilon(0.02));
        }
    }
}

} // namespace
} // namespace crosstune
