#include "agent/jobs/command/command_output.hpp"

#include <doctest/doctest.h>

using namespace crosstune;

TEST_CASE("a command's numbers come from the last line that matches, as C or Fortran prints them") {
    const OutputCheck check{.pattern = R"(sum (\S+) norm (\S+))"};
    CHECK(jobs::checked_numbers(check, "sum 1 norm 2\nsum +1.5D+02 norm -2e-1\ndone\n") ==
          std::vector{150.0, -0.2});
    CHECK_THROWS_WITH_AS(jobs::checked_numbers(check, "Segmentation fault\n"),
                         doctest::Contains("Segmentation fault"), jobs::WrongOutput);
    for (const char* output : {"sum nan norm 1", "sum inf norm 1", "sum **** norm 1"}) {
        CHECK_THROWS_AS(jobs::checked_numbers(check, output), jobs::WrongOutput);
    }
}

TEST_CASE("a command's numbers are held against the answer within both tolerances") {
    const OutputCheck check{.rtol = 0.01, .atol = 0.5};
    CHECK_NOTHROW(jobs::compare_numbers(check, {101.4, 0.4}, {100, 0}));
    CHECK_FALSE(jobs::difference_of(check, {101.4, 0.4}, {100, 0}));
    CHECK_THROWS_AS(jobs::compare_numbers(check, {101.6, 0}, {100, 0}), jobs::WrongOutput);
    CHECK_FALSE(jobs::difference_of(check, {101.6, 0}, {100, 0}).value().is_incomplete);
    CHECK(jobs::difference_of(check, {0, 0}, {100, 0}).value().is_incomplete);
}

TEST_CASE("a command states its time, or a rate from which the time follows") {
    CHECK(jobs::stated_time_ns({.pattern = R"((\S+) ms)", .scale = 1e6}, 1, "2.5 ms") == 2.5e6);
    const TimeReading rate{.pattern = R"((\S+) GB/s)", .scale = 1e9, .is_rate = true};
    CHECK(jobs::stated_time_ns(rate, 8e9, "4 GB/s") == 2e9);
    for (const char* output : {"0 GB/s", "-4 GB/s"}) {
        CHECK_THROWS_AS(jobs::stated_time_ns(rate, 8e9, output), jobs::WrongOutput);
    }
}
