// The steppers against physics. The other tests of the suite compare their implementations.
// NOLINTBEGIN(bugprone-suspicious-include): a reference has no header
#include "kernels/suite/rkn_covariance/reference.cpp"
#include "kernels/suite/rkn_stepper/reference.cpp"
// NOLINTEND(bugprone-suspicious-include)

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace {

using Numbers = std::vector<double>;
using Kernel = decltype(rkn_stepper_reference);
constexpr rkn::journey along_z{{0, 0, 2}, 0.01, 100};
constexpr rkn::journey askew{{0.7, -1.1, 1.5}, 0.01, 100};

struct Ends {
    Numbers turn;
    Numbers back;
};

Ends run(Kernel* kernel, const Numbers& start, const rkn::journey& way, long n) {
    Ends ends{Numbers(start.size()), Numbers(start.size())};
    kernel(ends.turn.data(), ends.back.data(), start.data(), way.field.x, way.field.y, way.field.z,
           way.length, way.steps, n);
    return ends;
}

Numbers starts(long n) {
    Numbers start(rkn::rows<true> * n);
    rkn_covariance_init(nullptr, nullptr, start.data(), 0, 0, 0, 0, 0, n);
    return start;
}

double largest_difference(const Numbers& a, const Numbers& b, std::size_t count) {
    double largest = 0;
    for (std::size_t i = 0; i < count; ++i) {
        // So that a NaN stays.
        largest = std::abs(a[i] - b[i]) <= largest || std::isnan(largest) ? largest
                                                                          : std::abs(a[i] - b[i]);
    }
    return largest;
}

/// Positions and directions after one metre in 2 T along z, where negative tracks turn left.
Numbers helices(const Numbers& start, long n) {
    Numbers end(6 * n);
    for (long i = 0; i < n; ++i) {
        const double x = start[3 * n + i];
        const double y = start[4 * n + i];
        const double turned = -0.299792458 * 2 * start[6 * n + i];
        const double cos = std::cos(turned);
        const double sin = std::sin(turned);
        end[i] = (x * sin - y * (1 - cos)) / turned;
        end[n + i] = (y * sin + x * (1 - cos)) / turned;
        end[3 * n + i] = x * cos - y * sin;
        end[4 * n + i] = y * cos + x * sin;
        end[2 * n + i] = end[5 * n + i] = start[5 * n + i];
    }
    return end;
}

/// Column by column, by central differences.
std::vector<Numbers> differenced_jacobian(const Numbers& start) {
    constexpr double nudge = 1e-5;
    std::vector<Numbers> columns;
    for (int by = 0; by < rkn::parameters; ++by) {
        Numbers moved = start;
        moved[by] += nudge;
        Numbers column = run(rkn_stepper_reference, moved, askew, 1).turn;
        moved[by] -= 2 * nudge;
        const Numbers lower = run(rkn_stepper_reference, moved, askew, 1).turn;
        std::ranges::transform(column, lower, column.begin(),
                               [](double a, double b) { return (a - b) / (2 * nudge); });
        columns.push_back(column);
    }
    return columns;
}

int place_of(int row, int column) {
    const int later = std::max(row, column);
    return rkn::parameters + later * (later + 1) / 2 + std::min(row, column);
}

} // namespace

TEST_CASE("10,000 tracks follow their helices and return to their start") {
    constexpr long n = 10'000;
    const Numbers start = starts(n);
    const Ends ends = run(rkn_stepper_reference, start, along_z, n);
    CHECK(largest_difference(ends.turn, helices(start, n), 6 * n) < 1e-10);
    CHECK(largest_difference(ends.back, start, rkn::parameters * n) < 1e-12);
}

TEST_CASE("the stepper is of the fourth order") {
    const Numbers start = starts(1);
    const auto error = [&](long steps) {
        const rkn::journey way{along_z.field, 1.0 / static_cast<double>(steps), steps};
        return largest_difference(run(rkn_stepper_reference, start, way, 1).turn, helices(start, 1),
                                  6);
    };
    CHECK(error(10) / error(20) == doctest::Approx(16).epsilon(0.05));
}

TEST_CASE("a covariance moves by the Jacobian of finite differences, and comes back") {
    constexpr long n = 7;
    const Numbers all = starts(n);
    for (long i = 0; i < n; ++i) {
        Numbers start(rkn::rows<true>);
        for (int row = 0; row < rkn::rows<true>; ++row) {
            start[row] = all[row * n + i];
        }
        const std::vector<Numbers> j = differenced_jacobian(start);
        Numbers expected = run(rkn_stepper_reference, start, askew, 1).turn;
        for (int row = 0; row < rkn::parameters; ++row) {
            for (int column = 0; column <= row; ++column) {
                for (int term = 0; term < rkn::parameters * rkn::parameters; ++term) {
                    const int a = term / rkn::parameters;
                    const int b = term % rkn::parameters;
                    expected[place_of(row, column)] +=
                        j[a][row] * start[place_of(a, b)] * j[b][column];
                }
            }
        }
        const Ends ends = run(rkn_covariance_reference, start, askew, 1);
        CHECK(largest_difference(ends.turn, expected, start.size()) < 1e-9);
        CHECK(largest_difference(ends.back, start, start.size()) < 1e-11);
    }
}
