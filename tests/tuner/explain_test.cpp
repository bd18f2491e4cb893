#include "schema/json/wire.hpp"
#include "system/random.hpp"
#include "tuner/analysis/importance/importance.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <functional>
#include <set>

using namespace crosstune;

namespace {

/// Three numbers from 0 to 7, and a `word` that is one of eight strings.
struct Sample {
    std::array<std::int64_t, 4> at{};
    auto operator<=>(const Sample&) const = default;
};
enum Position : std::uint8_t { a, b, c, word };
using Surface = std::function<double(const Sample&)>;

Sample draw(Random& random) {
    Sample point;
    for (std::int64_t& value : point.at) {
        value = static_cast<std::int64_t>(random.below(8));
    }
    return point;
}

std::set<Sample> sparse(std::size_t count, std::uint64_t seed) {
    Random random(seed);
    std::set<Sample> points;
    while (points.size() < count) {
        points.insert(draw(random));
    }
    return points;
}

analysis::PointTable table_of(const std::vector<Settings>& points, std::vector<double> efficiency) {
    std::vector<std::string> encoded;
    for (const Settings& settings : points) {
        encoded.push_back(encode(settings));
    }
    return analysis::make_point_table({encoded.begin(), encoded.end()}, std::move(efficiency));
}

/// `noise` is the width of a uniform error.
PlatformExplanation explain(const std::set<Sample>& points, const Surface& surface,
                            double noise = 0) {
    Random random(points.begin()->at[c] + points.size());
    std::vector<Settings> settings;
    std::vector<double> efficiency;
    for (const Sample& point : points) {
        settings.push_back({{"a", point.at[a]},
                            {"b", point.at[b]},
                            {"c", point.at[c]},
                            {"word", "w" + std::to_string(point.at[word])}});
        efficiency.push_back(surface(point) +
                             noise * static_cast<double>(random.below(1000)) / 1e3);
    }
    return analysis::explain_points(table_of(settings, efficiency));
}

const ParameterEffect& effect(const PlatformExplanation& answer, const std::string& name) {
    const auto found = std::ranges::find(answer.parameters, name, &ParameterEffect::name);
    REQUIRE(found != answer.parameters.end());
    return *found;
}

double share(const PlatformExplanation& answer, const std::string& name) {
    REQUIRE_MESSAGE(effect(answer, name).importance, answer.reason.value_or(""));
    return effect(answer, name).importance.value_or(0);
}

double step(bool is_up) { return is_up ? 1 : 0; }

/// The variances of its two terms are as 4 to 1.
double two_steps(const Sample& point) {
    return 0.2 + 0.4 * step(point.at[a] >= 4) + 0.2 * step(point.at[b] >= 4);
}

} // namespace

TEST_CASE("a whole grid gives the exact shares, with interactions counted for both sides") {
    const std::set<Sample> grid = sparse(4096, 1);
    const PlatformExplanation additive = explain(grid, two_steps);
    CHECK(additive.exact);
    CHECK(additive.parameters.front().name == "a");
    CHECK(share(additive, "a") == doctest::Approx(0.8));
    CHECK(share(additive, "b") == doctest::Approx(0.2));
    const PlatformExplanation either = explain(grid, [](const Sample& point) {
        return 0.5 + 0.5 * step((point.at[c] >= 4) != (point.at[word] % 2 == 0));
    });
    CHECK(share(either, "c") == doctest::Approx(0.5));
    CHECK(share(either, "word") == doctest::Approx(0.5));
}

TEST_CASE("a few noisy points find the shares, and give next to none to idle parameters") {
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
        const PlatformExplanation answer = explain(sparse(80, seed), two_steps, 0.1);
        CHECK_FALSE(answer.exact);
        CHECK(answer.fit > 0.7);
        CHECK(std::abs(share(answer, "a") - 0.8) < 0.1);
        CHECK(share(answer, "c") + share(answer, "word") < 0.03);
    }
}

TEST_CASE("where a search chose to look changes no share") {
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
        // Nine points in ten have a good `a`, and with it the `c` that the search began with.
        std::set<Sample> points = sparse(30, seed);
        for (Random random(seed + 100); points.size() < 280;) {
            Sample point = draw(random);
            point.at[a] = 4 + point.at[a] % 4;
            point.at[c] = 7;
            points.insert(point);
        }
        const PlatformExplanation answer = explain(points, two_steps, 0.05);
        CHECK(std::abs(share(answer, "a") - 0.8) < 0.1);
        CHECK(share(answer, "c") < 0.03);
    }
}

TEST_CASE("values without an order count in full, and so do failures") {
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
        const PlatformExplanation answer = explain(sparse(100, seed), [](const Sample& point) {
            return point.at[word] % 2 == 1 ? 0 : 0.9 + 0.1 * step(point.at[a] >= 4);
        });
        CHECK(share(answer, "word") > 0.95);
        std::int64_t failed = 0;
        for (const ValueOutcome& outcome : effect(answer, "word").values) {
            const bool is_odd = (to_text(outcome.value.value_or(false)).back() - '0') % 2 == 1;
            CHECK(outcome.failed == (is_odd ? outcome.points : 0));
            failed += outcome.failed;
        }
        CHECK(answer.failed == failed);
    }
}

TEST_CASE("noise alone, a handful of points and a flat table explain nothing, and say why") {
    const auto reason = [](const PlatformExplanation& answer) {
        CHECK(std::ranges::none_of(answer.parameters, [](auto& one) { return !!one.importance; }));
        return doctest::String(answer.reason.value_or("").c_str());
    };
    const auto flat = [](double level) { return [level](const Sample&) { return level; }; };
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
        CHECK(reason(explain(sparse(100, seed), flat(0.5), 0.5)) == doctest::Contains("noise"));
    }
    CHECK(reason(explain(sparse(8, 1), two_steps)) == doctest::Contains("too few"));
    CHECK(reason(explain(sparse(1, 1), two_steps)) == doctest::Contains("two values"));
    CHECK(reason(explain(sparse(50, 1), flat(0))) == doctest::Contains("failed"));
    CHECK(reason(explain(sparse(50, 1), flat(1))) == doctest::Contains("same time"));
}

TEST_CASE("a table gives back the settings that it was made from, whatever they hold") {
    const std::vector<Value> values{std::int64_t{16}, 16.0, -2.5, true, "", "16", "\\",
                                    "\",}",           "é\n"};
    Random random(1);
    std::vector<Settings> points(200);
    for (Settings& settings : points) {
        for (const char* name : {"x", "\"a\":1,", "\\"}) {
            if (random.below(5) != 0) {
                settings[name] = values[random.below(values.size())];
            }
        }
    }
    const analysis::PointTable table = table_of(points, std::vector(points.size(), 1.0));
    for (std::size_t point = 0; point < points.size(); ++point) {
        Settings read;
        for (std::size_t axis = 0; axis < table.axes.size(); ++axis) {
            if (const auto& value = table.axes[axis].values.at(table.row(point)[axis])) {
                read[table.axes[axis].name] = *value;
            }
        }
        CHECK(read == points[point]);
    }
}

TEST_CASE("numbers are ordered by size, and a parameter with one value is left out") {
    const analysis::PointTable table = table_of({{{"x", std::int64_t{10}}, {"y", true}},
                                                 {{"x", 9.5}, {"y", true}},
                                                 {{"x", std::int64_t{2}}, {"y", true}}},
                                                {1, 1, 1});
    REQUIRE(table.axes.size() == 1);
    CHECK(table.axes[0].is_ordered);
    CHECK(table.levels == std::vector<analysis::Level>{2, 1, 0});
}
