// The planning protocol, on a stand-in device that runs its threads one at a time.
#include <doctest/doctest.h>

#include <array>
#include <bit>
#include <cstring>
#include <map>
#include <vector>

namespace {

struct Dimension {
    unsigned x = 0;
};
Dimension threadIdx, blockIdx, blockDim, gridDim;

void atomicAdd(double* total, double term) { *total += term; }
void atomicAdd(unsigned long long* total, unsigned long long term) {
    unsigned long long sum = 0;
    std::memcpy(&sum, total, sizeof(sum));
    sum += term;
    std::memcpy(total, &sum, sizeof(sum));
}

/// A device function, called with the bytes of its first argument.
using Function = void (*)(const unsigned char* work, const void** site);

/// What a driver would list in the compiled module: functions, with nothing to tell them apart.
std::vector<Function>& module_functions() {
    static std::vector<Function> functions;
    return functions;
}

template <class Work>
void call_with_bytes(const unsigned char* work, const void** site);

template <class Work>
const Function listed = module_functions().emplace_back(call_with_bytes<Work>);

template <class Work>
constexpr bool add_to_module() {
    static_cast<void>(&listed<Work>);
    return true;
}

} // namespace

#define __device__
// As with a device compiler, naming a global function is what puts it in the module.
#define __global__ requires(add_to_module<Work>())

#include <crosstune/device/queue.hpp>
#include <crosstune/view.hpp>

namespace ct = crosstune;

namespace {

template <class Work>
void call_with_bytes(const unsigned char* work, const void** site) {
    std::array<unsigned char, sizeof(Work)> bytes{};
    std::memcpy(bytes.data(), work, bytes.size());
    ct::detail::run_launch(std::bit_cast<Work>(bytes), site);
}

using Launches = std::vector<ct::planned_launch>;

/// Plans once to learn how much room is needed, and again with that room.
template <class Entry>
Launches plan_of(Entry entry) {
    Launches launches(1);
    ct::plan plan{launches.data(), 1, 0};
    entry(ct::planning_queue(&plan));
    launches.resize(plan.count);
    plan = {launches.data(), plan.count, 0};
    entry(ct::planning_queue(&plan));
    REQUIRE(plan.count == plan.capacity);
    return launches;
}

void replay(const Launches& launches, unsigned blocks, unsigned threads) {
    std::map<const void*, Function> by_site;
    const ct::planned_launch blank{};
    for (const Function function : module_functions()) {
        const void* site = nullptr;
        function(blank.work, &site);
        REQUIRE(by_site.emplace(site, function).second);
    }
    gridDim.x = blocks;
    blockDim.x = threads;
    for (const ct::planned_launch& launch : launches) {
        for (blockIdx.x = 0; blockIdx.x < blocks; ++blockIdx.x) {
            for (threadIdx.x = 0; threadIdx.x < threads; ++threadIdx.x) {
                by_site.at(launch.site)(launch.work, nullptr);
            }
        }
    }
}

constexpr ct::index n = 13;
constexpr ct::index steps = 3;

void smooth(const auto& queue, auto u, auto next, double& total) {
    const auto triangle =
        ct::range(ct::span{1, n}, ct::span{1, n}).with_row_bounds([](ct::index i) {
            return ct::span{-5, i};
        });
    for (ct::index step = 0; step < steps; ++step) {
        queue.assign(next, triangle, [=](ct::index i, ct::index j) {
            return u(i - 1, j) + u(i, j - 1) + static_cast<double>(step);
        });
        queue.for_each(triangle, [=](ct::index i, ct::index j) { u(i, j) += next(i, j); });
    }
    queue.sum(total, triangle, [=](ct::index i, ct::index j) { return u(i, j); });
}

double smooth_reference(std::vector<double>& u) {
    double total = 0;
    for (ct::index step = 0; step < steps; ++step) {
        const std::vector<double> old = u;
        total = 0;
        for (ct::index i = 1; i < n; ++i) {
            for (ct::index at = i * n + 1; at < i * n + i; ++at) {
                u[at] += old[at - n] + old[at - 1] + static_cast<double>(step);
                total += u[at];
            }
        }
    }
    return total;
}

} // namespace

TEST_CASE("a plan, replayed on any grid, does what the kernel says") {
    std::vector<double> u(n * n);
    for (std::size_t i = 0; i < u.size(); ++i) {
        u[i] = static_cast<double>(i * i % 17);
    }
    std::vector<double> next(n * n);
    std::vector<double> expected = u;
    double total = -1;
    const auto square = [](std::vector<double>& values) {
        return ct::view<double, 2>({values.data(), {n, n}, {n, 1}});
    };

    const Launches launches =
        plan_of([&](const auto& queue) { smooth(queue, square(u), square(next), total); });
    REQUIRE(launches.size() == 2 * steps + 2);
    CHECK(u == expected);
    CHECK(launches[0].points == (n - 1) * (n - 1));
    CHECK(launches[0].site == launches[2].site);
    CHECK(launches[0].site != launches[1].site);

    for (const auto& [blocks, threads] : {std::pair{1U, 1U}, {3U, 7U}, {5U, 64U}}) {
        replay(launches, blocks, threads);
        CHECK(total == smooth_reference(expected));
        CHECK(u == expected);
    }
}

TEST_CASE("a planned sum of 64-bit integers covers four loops, or none") {
    ct::index total = 99;
    const auto plan_sum = [&total](ct::index outermost) {
        return plan_of([&](const auto& queue) {
            queue.sum(total, ct::range(outermost, 3, ct::span{-1, 1}, 5),
                      [](ct::index i, ct::index j, ct::index k, ct::index l) {
                          return i + 10 * j + (k << 40) + 100 * l;
                      });
        });
    };
    replay(plan_sum(2), 2, 4);
    CHECK(total == 30 + 600 - (30L << 40) + 12'000);

    const Launches empty = plan_sum(0);
    CHECK(empty.size() == 1);
    replay(empty, 2, 4);
    CHECK(total == 0);
}
