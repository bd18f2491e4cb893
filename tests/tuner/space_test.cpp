#include "system/random.hpp"
#include "tests/tuner/examples.hpp"
#include "tuner/manifest/space_size.hpp"
#include "tuner/search/strategy.hpp"
#include "tuner/space/space.hpp"
#include "tuner/space/walk.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

using namespace crosstune;
using namespace crosstune::testing;
using namespace std::string_literals;

namespace {

std::vector<Settings> points_of(const Kernel& kernel, const Settings& only = {}) {
    const space::Space space(kernel, kernel.problem, only);
    std::vector<Settings> points;
    for (std::size_t i = 0; i < space.size(); ++i) {
        points.push_back(space.at(i));
    }
    return points;
}

std::vector<Settings> by_brute_force(const Kernel& kernel) {
    std::vector<Settings> points(1);
    for (const Parameter& parameter : kernel.parameters) {
        for (Settings& point : std::exchange(points, {})) {
            for (const Value& value : parameter.values) {
                point[parameter.name] = value;
                points.push_back(point);
            }
        }
    }
    std::erase_if(points, [&](const Settings& point) {
        return !space::in_space(kernel, kernel.problem, point);
    });
    return points;
}

Kernel random_kernel(Random& random) {
    const std::array names{"d", "a", "c", "b", "n"};
    std::vector<std::string> parameters;
    for (std::size_t i = 0; i < 4; ++i) {
        parameters.push_back(fmt::format(R"x("{}": "range(-1, {})")x", names[i], random.below(5)));
    }
    const std::array links{"<=", "!=", "> 0 or", "% 2 ==", "+ 1 >", "* 3 <"};
    std::vector<std::string> constraints(random.below(4));
    for (std::string& constraint : constraints) {
        const char* left = names[random.below(names.size())];
        const char* link = links[random.below(links.size())];
        constraint = fmt::format(R"("{} {} {}")", left, link, names[random.below(names.size())]);
    }
    return kernel_over("{" + join(parameters) + "}", "[" + join(constraints) + "]");
}

std::string random_expression(Random& random, int depth) {
    const std::array leaves{"a", "b", "c", "n", "0", "2", "-3", "0.5", "True", "'x'", "2**53"};
    const std::array forms{"({} + {})",      "({} - {})",    "({} * {})",      "({} / {})",
                           "({} // {})",     "({} % {})",    "({} < {} <= 2)", "({} == {})",
                           "({} != {})",     "({} >= {})",   "({} and {})",    "({} or not {})",
                           "min({}, {})",    "max({}, -{})", "(abs({}) > {})", "({} if {} else 1)",
                           "({} in [{}, 1])"};
    if (depth == 0 || random.below(4) == 0) {
        return leaves[random.below(leaves.size())];
    }
    const std::string left = random_expression(random, depth - 1);
    const std::string right = random_expression(random, depth - 1);
    return fmt::format(fmt::runtime(forms[random.below(forms.size())]), left, right);
}

space::Verdict by_interpreter(const expression::Expression& constraint, const Settings& point) {
    try {
        const std::vector<Value> names{8L, point.at("a"), point.at("b"), point.at("c")};
        return constraint.holds(names) ? space::Verdict::holds : space::Verdict::broken;
    } catch (const InputError&) {
        return space::Verdict::faulty;
    }
}

/// Each parameter has the values 0 to 9.
/// The constraint is on their sum, or with a `separator` on another expression of them all.
Kernel digits(int count, const std::string& tail, const std::string& separator = " + ") {
    std::vector<std::string> parameters;
    std::vector<std::string> names;
    for (int i = 0; i < count; ++i) {
        parameters.push_back(
            fmt::format(R"x("{}": "range(10)")x", names.emplace_back(fmt::format("p{}", i))));
    }
    return kernel_over("{" + join(parameters) + "}",
                       tail.empty() ? R"("p0 < p1")"
                                    : "\"(" + join(names, separator) + ")" + tail + '"');
}

} // namespace

TEST_CASE("compiled constraints agree with the interpreter, on faults too") {
    Random random(5);
    std::map<space::Verdict, int> seen;
    Kernel kernel =
        kernel_over(R"({"a": [-7, 0, 3], "b": [2, 1.5, "x"], "c": [false, 9007199254740993]})");
    const space::Space all(kernel, kernel.problem);
    for (int trial = 0; trial < 2000; ++trial) {
        const std::string text = random_expression(random, 3);
        CAPTURE(text);
        kernel.constraints = {expression::Expression(text, {{"n"}, {"a", "b", "c"}}, "here")};
        const space::Constraints compiled(kernel.constraints, kernel.problem, kernel.parameters);
        for (std::size_t i = 0; i < all.size(); ++i) {
            space::Verdict verdict = space::Verdict::holds;
            for (std::size_t depth = 0; depth <= 3; ++depth) {
                verdict = std::max(verdict, compiled.check(depth, all.point(i)));
            }
            REQUIRE(verdict == by_interpreter(kernel.constraints[0], all.at(i)));
            ++seen[verdict];
        }
    }
    CHECK(std::min({seen[space::Verdict::holds], seen[space::Verdict::broken],
                    seen[space::Verdict::faulty]}) > 1000);
}

TEST_CASE("walks, recorded spaces and neighbours match brute force") {
    Random random(4);
    for (int trial = 0; trial < 200; ++trial) {
        CAPTURE(trial);
        const Kernel kernel = random_kernel(random);
        const std::vector<Settings> expected = by_brute_force(kernel);
        const space::Constraints constraints(kernel.constraints, kernel.problem, kernel.parameters);
        std::vector<space::Point> points;
        space::Walk walk(constraints, space::random_combination(kernel.parameters, random));
        while (const space::Point* point = walk.next(UINT64_MAX)) {
            points.push_back(*point);
        }
        REQUIRE(points.size() == expected.size());
        CHECK(manifest::count_space(kernel, kernel.problem).valid.points == expected.size());
        if (points.empty()) {
            continue;
        }
        for (const space::Space& space :
             {space::Space(kernel, kernel.problem), space::Space(kernel.parameters, points)}) {
            const std::size_t position = random.below(points.size());
            CHECK(space.at(position) == expected[position]);
            const space::Point from = space.sample(random);
            space::PointSet near;
            for (const space::Point& other : points) {
                const auto [a, b] = std::ranges::mismatch(from, other);
                if (a != from.end() && std::equal(a + 1, from.end(), b + 1)) {
                    near.insert(other);
                }
            }
            const std::vector<space::Point> neighbours = space.neighbours(from);
            CHECK((neighbours.size() == near.size() &&
                   near == space::PointSet(neighbours.begin(), neighbours.end())));
        }
    }
}

TEST_CASE("a space of 10^15 combinations is counted exactly, and sampled uniformly") {
    const space::Space space(digits(15, ""), {{"n", 8}});
    CHECK(space.size() == 450'000'000'000'000);
    CHECK(space.point(space.size() - 1) ==
          space::Point{8, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9});
    Random random(1);
    std::array<int, 10> counts{};
    for (int i = 0; i < 45'000; ++i) {
        ++counts.at(space.sample(random)[1]);
    }
    for (int digit = 0; digit < 10; ++digit) {
        CHECK(std::abs(counts.at(digit) - 1000 * digit) <= 4 * std::sqrt(1000 * digit));
    }
}

TEST_CASE("a space too tangled or too large to list is still searched") {
    // Partial results of these take too many values to be merged.
    const std::string tangle = " * 0.37 ** 0.5 ** p0 + 1.001 ** ";
    for (const Kernel& kernel : {digits(15, " * 1e6 % 2 < 1", tangle),
                                 digits(15, " * 1e6 % 2000 < 1", tangle), digits(25, "")}) {
        const space::Space space(kernel, kernel.problem);
        CHECK_FALSE(space.is_listed());
        for (const std::string& name : names_of(search::strategy_table())) {
            const auto strategy = search::strategy_named(name).make({space});
            for (int i = 0; i < 14; ++i) {
                const space::Point point = strategy->ask().value();
                REQUIRE(space::in_space(kernel, kernel.problem, space.settings(point)));
                strategy->tell(point, 1 + point[3]);
            }
        }
    }
    const Kernel half = digits(15, " <= 67");
    CHECK(space::estimate_count({half.constraints, half.problem, half.parameters}) ==
          doctest::Approx(5e14).epsilon(0.03));
}

TEST_CASE("random spaces match brute force") {
    Random random(3);
    int empty = 0;
    for (int trial = 0; trial < 300; ++trial) {
        CAPTURE(trial);
        const Kernel kernel = random_kernel(random);
        const std::vector<Settings> expected = by_brute_force(kernel);
        if (expected.empty()) {
            ++empty;
            CHECK_REFUSED(points_of(kernel), "the space is empty");
        } else {
            CHECK(points_of(kernel) == expected);
            CHECK(space::default_settings(kernel, kernel.problem) == expected.front());
        }
    }
    CHECK((empty > 0 && empty < 200));
}

TEST_CASE("known spaces have their known sizes") {
    CHECK(points_of(kernel_with()) == std::vector<Settings>(1));
    CHECK(points_of(kernel_over(R"({"a": [-1, 0, 1], "b": [-1, 0, 1]})", R"x("(a + b == 0)")x"))
              .size() == 3);
    const Kernel blur = kernel_over(R"({"TILE_X": [4, 32, 256, 2048], "TILE_Y": [1, 8, 64],
                                        "COLLAPSE": [1, 2], "SCHEDULE": ["static", "dynamic"]})",
                                    R"("32 <= TILE_X * TILE_Y <= 16384")");
    CHECK(points_of(blur).size() == 40);
}

TEST_CASE("a constraint sees each problem's sizes") {
    const Kernel kernel = kernel_over(R"({"width": [1, 2, 4], "threads": [1, 3]})",
                                      R"("n % (width * threads) == 0")");
    CHECK(space::Space(kernel, {{"n", 8}}).size() == 3);
    CHECK(space::Space(kernel, {{"n", 12}}).size() == 6);
    CHECK(space::Space(kernel, {{"n", 1009}}).size() == 1);
}

TEST_CASE("a constraint guards another wherever it is listed") {
    const std::string parameters = R"({"t": [4], "u": [0, 2, 3], "v": [1]})";
    CHECK(points_of(kernel_over(parameters, R"(["t % u == 0", "u * v != 0"])")).size() == 1);
    CHECK_REFUSED(points_of(kernel_over(parameters, R"(["t % u == 0"])")),
                  R"(k.json: constraints[0]: division by zero in "t % u == 0" at t=4 u=0 v=1)");
}

TEST_CASE("an empty space names the constraint that emptied it") {
    CHECK_REFUSED(
        points_of(kernel_over(R"({"a": [1, 2]})", R"(["a > 1", "a < 2", "a < 3"])")),
        R"(k.json: constraints[1]: the space is empty for n=8: no settings meet "a < 2" and the constraints before it)");
}

TEST_CASE("a vast product is pruned early") {
    std::vector<std::string> parameters;
    std::vector<std::string> constraints;
    for (int i = 0; i < 6; ++i) {
        parameters.push_back(fmt::format(R"x("p{}": "range(1000)")x", i));
        constraints.push_back(fmt::format(R"("p{} > 997")", i));
    }
    const auto points =
        points_of(kernel_over("{" + join(parameters) + "}", "[" + join(constraints) + "]"));
    CHECK(points.size() == 64);
    CHECK(points.back().at("p0") == Value{999L});
}

TEST_CASE("only holds parameters at listed values") {
    const Kernel kernel = kernel_over(R"({"tile": [1, 2], "b": [1, 2, 3]})");
    const Settings only = resolve_only(kernel, {{"tile", "2"s}});
    CHECK(only == Settings{{"tile", 2L}});
    CHECK(points_of(kernel, only).size() == 3);
    CHECK_REFUSED(resolve_only(kernel, {{"tiles", 1L}}), R"(did you mean "tile"?)");
    CHECK_REFUSED(resolve_only(kernel, {{"tile", 3L}}), "3 is not among the values of tile");
}

TEST_CASE("the default keeps stated values first, and gives way only if it must") {
    const Kernel kernel =
        kernel_over(R"({"a": [1, 2, 4], "b": [1, 2, 4]})", R"("a * b == n")", R"({"b": 2})");
    CHECK(space::default_settings(kernel, {{"n", 2}}) == Settings{{"a", 1L}, {"b", 2L}});
    CHECK(space::default_settings(kernel, {{"n", 4}}) == Settings{{"a", 2L}, {"b", 2L}});
    CHECK(space::default_settings(kernel, {{"n", 16}}) == Settings{{"a", 4L}, {"b", 4L}});
    CHECK_REFUSED(space::default_settings(kernel, {{"n", 3}}), "the space is empty for n=3");
}

TEST_CASE("settings in the space are listed, complete and valid") {
    const Kernel kernel = kernel_over(R"({"a": [1, 2]})", R"("a < 2")");
    CHECK(space::in_space(kernel, kernel.problem, {{"a", 1L}}));
    for (const Settings& settings :
         {Settings{}, Settings{{"a", 0L}}, Settings{{"a", 2L}}, Settings{{"a", 1L}, {"b", 1L}}}) {
        CHECK_FALSE(space::in_space(kernel, kernel.problem, settings));
    }
    CHECK(space::broken_constraint(kernel, kernel.problem, {{"a", "text"s}}) ==
          R"(breaks the constraint "a < 2")");
}
