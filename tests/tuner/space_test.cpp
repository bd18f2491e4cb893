#include "tests/tuner/examples.hpp"
#include "tuner/random.hpp"
#include "tuner/space.hpp"

#include <fmt/core.h>

#include <array>

using namespace crosstune;
using namespace crosstune::testing;
using namespace std::string_literals;

namespace {

std::vector<Settings> points_of(const Kernel& kernel, const Settings& only = {}) {
    const Space space(kernel, kernel.problem, only);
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
    std::erase_if(points,
                  [&](const Settings& point) { return !in_space(kernel, kernel.problem, point); });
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

} // namespace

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
            CHECK(default_settings(kernel, kernel.problem) == expected.front());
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
    CHECK(Space(kernel, {{"n", 8}}).size() == 3);
    CHECK(Space(kernel, {{"n", 12}}).size() == 6);
    CHECK(Space(kernel, {{"n", 1009}}).size() == 1);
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

TEST_CASE("a vast product is pruned early, or else refused") {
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
    parameters.emplace_back(R"x("more": "range(1000)")x");
    CHECK_REFUSED(points_of(kernel_over("{" + join(parameters) + "}")), "too large to list");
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
    CHECK(default_settings(kernel, {{"n", 2}}) == Settings{{"a", 1L}, {"b", 2L}});
    CHECK(default_settings(kernel, {{"n", 4}}) == Settings{{"a", 2L}, {"b", 2L}});
    CHECK(default_settings(kernel, {{"n", 16}}) == Settings{{"a", 4L}, {"b", 4L}});
    CHECK_REFUSED(default_settings(kernel, {{"n", 3}}), "the space is empty for n=3");
}

TEST_CASE("settings in the space are listed, complete and valid") {
    const Kernel kernel = kernel_over(R"({"a": [1, 2]})", R"("a < 2")");
    CHECK(in_space(kernel, kernel.problem, {{"a", 1L}}));
    for (const Settings& settings :
         {Settings{}, Settings{{"a", 0L}}, Settings{{"a", 2L}}, Settings{{"a", 1L}, {"b", 1L}}}) {
        CHECK_FALSE(in_space(kernel, kernel.problem, settings));
    }
    CHECK(broken_constraint(kernel, kernel.problem, {{"a", "text"s}}) ==
          R"(breaks the constraint "a < 2")");
}
