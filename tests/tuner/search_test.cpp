#include "system/random.hpp"
#include "tests/tuner/examples.hpp"
#include "tuner/search/search.hpp"
#include "tuner/space/translation.hpp"
#include "tuner/statistics/platform_results.hpp"

#include <algorithm>
#include <cmath>

using namespace crosstune;
using namespace crosstune::testing;
using namespace std::string_literals;

namespace {

const std::vector<std::string> strategies = names_of(search::strategy_table());

/// Also checks what holds for every search: the default first, no repeats, and the planned count.
std::vector<Settings> run_search(const Kernel& kernel, const SearchOptions& options,
                                 int cores = 2) {
    search::Search search(kernel, kernel.problem, host_with(cores), options);
    std::vector<Settings> asked;
    while (const auto settings = search.ask()) {
        REQUIRE(space::in_space(kernel, kernel.problem, *settings));
        search.tell(*settings, std::pow(0.9, asked.size()));
        asked.push_back(*settings);
    }
    CHECK_FALSE(search.ask());
    CHECK(asked.at(0) == search.baseline());
    CHECK(std::ssize(asked) == search.planned());
    CHECK(std::set(asked.begin(), asked.end()).size() == asked.size());
    return asked;
}

Kernel large_kernel() {
    return kernel_over(R"x({"a": "range(30)", "b": "range(10)"})x", "", R"({"a": 7})");
}

} // namespace

TEST_CASE("random numbers are SplitMix64's") {
    CHECK(random_at(0, 0) == 0xE220A8397B1DCDAF);
    CHECK(random_at(0, 1) == 0x6E789E6AA1B965F4);
}

TEST_CASE("a tiny space ends a large budget cleanly") {
    for (const std::string& strategy : strategies) {
        const SearchOptions options{strategy, {.evaluations = 100}};
        CHECK(run_search(kernel_over(R"({"a": [1]})"), options).size() == 1);
        CHECK(run_search(kernel_over(R"({"a": [1, 2]})"), options).size() == 2);
    }
}

TEST_CASE("awkward strings survive every strategy") {
    const Kernel kernel =
        kernel_over(R"({"T": ["unsigned int", "a,b", "", "x=\"y\""]})", R"("T != ''")");
    for (const std::string& strategy : strategies) {
        auto asked = run_search(kernel, {strategy});
        std::ranges::sort(asked);
        CHECK(asked == std::vector<Settings>{
                           {{"T", "a,b"s}}, {{"T", "unsigned int"s}}, {{"T", "x=\"y\""s}}});
    }
}

TEST_CASE("the budget limits a search") {
    const Kernel kernel = large_kernel();
    CHECK(std::ssize(run_search(kernel, {"evolution"})) == search::default_evaluations);
    CHECK(run_search(kernel, {"exhaustive"}).size() == 300);
    CHECK(run_search(kernel, {"random", {.seconds = 1}}).size() == 300);
    CHECK(run_search(kernel, {"exhaustive", {.evaluations = 5}}).size() == 5);
    CHECK(run_search(kernel, {"random", {.evaluations = 1}}) ==
          std::vector<Settings>{{{"a", 7L}, {"b", 0L}}});
    CHECK_REFUSED(run_search(kernel, {"randon"}), R"(did you mean "random"?)");
}

TEST_CASE("a search stops for want of progress, and stays stopped when it is resumed") {
    const Kernel kernel = large_kernel();
    std::vector<Settings> known;
    for (int sweep = 0; sweep < 2; ++sweep) {
        search::Search search(kernel, kernel.problem, host_with(2),
                              {.seed = sweep, .patience = 10});
        search.add_known(known);
        std::vector<Settings> asked;
        while (const auto settings = search.ask()) {
            asked.push_back(*settings);
            search.tell(*settings, asked.size() == 5 ? 0.5 : asked.size() == 9 ? 0.499 : 1);
        }
        CHECK((search.is_stalled() && asked.size() == 15));
        CHECK((known.empty() || asked == known));
        known = asked;
    }
}

TEST_CASE("a seed fixes the order, and a larger budget extends it") {
    const Kernel kernel = large_kernel();
    const auto order = [&](std::int64_t seed, std::int64_t count) {
        return run_search(kernel, {"auto", {.evaluations = count}, seed});
    };
    auto longer = order(1, 40);
    longer.resize(20);
    CHECK(order(1, 20) == longer);
    CHECK(order(2, 20) != longer);
}

TEST_CASE("random search favours no point") {
    const space::Space space(kernel_over(R"({"a": [1, 2, 3, 4]})"), {{"n", 8}});
    std::map<Settings, int> times_second;
    for (std::uint64_t seed = 0; seed < 4000; ++seed) {
        const auto strategy = search::strategy_named("random").make({space, seed});
        strategy->ask();
        ++times_second[space.settings(strategy->ask().value())];
    }
    CHECK(times_second.size() == 4);
    for (const auto& [settings, count] : times_second) {
        CHECK(std::abs(count - 1000) < 100);
    }
}

TEST_CASE("the default is measured even when only excludes it") {
    CHECK(run_search(large_kernel(), {.only = {{"a", 7L}}}).size() == 10);
    CHECK(run_search(large_kernel(), {.only = {{"a", 8L}}}).size() == 11);
}

TEST_CASE("settings that give the same launch come once") {
    const Kernel kernel = portable_with(
        {{"parameters", R"({"streaming": [false], "interleave": [1], "tile_x": [0]})"}});
    constexpr std::size_t teams_and_schedules = 9;
    for (const std::string& strategy : strategies) {
        CHECK(run_search(kernel, {strategy}, 1).size() == 1);
        CHECK(run_search(kernel, {strategy}, 2).size() == 1 + teams_and_schedules);
        CHECK(run_search(kernel, {strategy}, 6).size() == 1 + 3 * teams_and_schedules);
    }
}

TEST_CASE("a cold search of a portable kernel first changes the code of its best point") {
    // Each of these results is better than the last.
    const auto changes_in = [](const char* parameters, std::size_t count) {
        const std::vector<Settings> asked =
            run_search(portable_with({{"parameters", parameters}}), {"model", {.evaluations = 12}});
        std::set<std::string> changes;
        for (std::size_t i = 1; i <= count; ++i) {
            changes.insert(to_text(statistics::changes_from(asked[i - 1], asked[i])));
        }
        return changes;
    };
    const std::set<std::string> single{"streaming=true", "interleave=2", "interleave=4",
                                       "fixed_strides=true"};
    CHECK(changes_in(R"({"fixed_strides": [false, true]})", 4) == single);
    const auto of_many = changes_in(R"j({"interleave": "range(1, 16)"})j", 4);
    CHECK(std::ranges::any_of(
        of_many, [](const std::string& one) { return one.find(' ') != std::string::npos; }));
}

TEST_CASE("a representative is in the space and stands for itself") {
    for (const char* constraints : {"", R"("threads < 256 or teams == 0")", R"("threads != 256")",
                                    R"("teams > 0 or threads > 4")"}) {
        const Kernel kernel = portable_with({{"constraints", constraints}});
        const space::Space space(kernel, kernel.problem);
        for (const int cores : {1, 3, 300, 1000}) {
            for (std::size_t i = 0; i < space.size(); i += 5) {
                const Settings given = space.at(i);
                const Settings same =
                    space::representative(kernel, kernel.problem, host_with(cores), given);
                INFO(to_text(given), " on ", cores, " cores");
                REQUIRE(space::in_space(kernel, kernel.problem, same));
                REQUIRE(space::representative(kernel, kernel.problem, host_with(cores), same) ==
                        same);
                const Value all{std::int64_t{cores}};
                REQUIRE(std::min(same.at("threads"), all) == std::min(given.at("threads"), all));
            }
        }
    }
}

TEST_CASE("a translation lists all that it changed") {
    const Kernel kernel = portable_with();
    Settings source = space::preferred_settings(kernel);
    source["threads"] = 8L;
    source["vector_width"] = 4L;
    source.erase("schedule");

    const space::Translation small = space::translate(kernel, kernel.problem, host_with(2), source);
    CHECK(small.settings == space::preferred_settings(kernel));
    CHECK(small.dropped == std::vector{"vector_width"s});
    CHECK(small.defaulted == std::vector{"schedule"s});
    CHECK(small.equivalent == std::vector{"threads"s});
    for (const Platform& large : {host_with(64), Platform{.backend = Backend::cuda}}) {
        const space::Translation kept = space::translate(kernel, kernel.problem, large, source);
        CHECK(kept.settings.at("threads") == Value{8L});
        CHECK(kept.equivalent.empty());
    }
}
