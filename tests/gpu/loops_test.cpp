// The GPU loops and reductions, executed on the CPU.
#define CROSSTUNE_SMALL_ARRAYS
#define CROSSTUNE_WIDE_LOADS
#define CROSSTUNE_MOST_THREADS 32
#include "system/random.hpp"
#include "tests/gpu/harness/functions.hpp"
#include "tests/gpu/harness/portable.hpp"
#include "tests/kernels/operations.hpp"

#include <crosstune/device/shape.hpp>
#include <crosstune/view.hpp>
#include <doctest/doctest.h>

#include <array>
#include <map>
#include <numeric>

namespace ct = crosstune;

namespace {

const simt::Function& function_at(const void* site) {
    static const auto by_site = [] {
        std::map<const void*, simt::Function> found;
        for (const simt::Function& function : simt::take_functions()) {
            ct::planned_launch blank{};
            const void** answer = &blank.site;
            std::array<void*, 2> parameters{blank.work, static_cast<void*>(&answer)};
            simt::run({}, {}, function.thread, parameters.data());
            REQUIRE(found.emplace(blank.site, function).second);
        }
        return found;
    }();
    return by_site.at(site);
}

dim3 as_dim3(const ct::index* sizes) {
    return {static_cast<unsigned>(sizes[0]), static_cast<unsigned>(sizes[1]),
            static_cast<unsigned>(sizes[2])};
}

/// Plans once to learn how much room is needed, again with that room, and replays.
template <class Mapping, class Entry>
ct::index run(const ct::launch_settings& settings, Entry entry) {
    ct::plan plan{};
    entry(ct::planning_queue<Mapping>(&plan));
    std::vector<ct::planned_launch> launches(plan.count);
    plan = {launches.data(), plan.count, 0};
    entry(ct::planning_queue<Mapping>(&plan));
    for (ct::planned_launch& launch : launches) {
        // So low that blocks have to stride along y and z.
        constexpr std::array<ct::index, 3> most_blocks{1000, 3, 2};
        const ct::launch_shape shape = ct::shape_of(launch, settings, most_blocks.data());
        CHECK((settings.teams == 0 ||
               shape.grid[0] * shape.grid[1] * shape.grid[2] <= settings.teams));
        const void** no_site = nullptr;
        std::array<void*, 2> parameters{launch.work, static_cast<void*>(&no_site)};
        const char* fault = simt::run(as_dim3(shape.grid), as_dim3(shape.block),
                                      function_at(launch.site).thread, parameters.data());
        REQUIRE_MESSAGE(fault == nullptr, doctest::String(fault));
    }
    return plan.count;
}

ct::launch_settings random_launch(ct::Random& random) {
    constexpr std::array<std::array<int, 2>, 8> blocks{
        {{1, 1}, {2, 2}, {32, 1}, {48, 4}, {64, 8}, {100, 1}, {128, 4}, {200, 2}}};
    const auto [threads, rows] = blocks.at(random.below(blocks.size()));
    warpSize = random.below(2) == 0 ? 32 : 64;
    return {.teams = static_cast<ct::index>(random.below(4) * random.below(4)),
            .threads = threads,
            .block_y = rows};
}

/// Two arrays of one shape, and loops over a part of it.
template <class T, int Rank>
struct Case {
    ct::array_handle handle{};
    ct::nest<Rank> loops{};
    std::vector<T> in;
    std::vector<T> out;

    explicit Case(ct::Random& random) {
        ct::index elements = 1;
        for (int d = Rank - 1; d >= 0; --d) {
            const int longest = Rank == 1 ? 900 : d == Rank - 1 ? 41 : Rank == 2 ? 23 : 7;
            const auto extent = static_cast<ct::index>(random.below(longest)) + 3;
            handle.extent[d] = extent;
            handle.stride[d] = std::exchange(elements, elements * extent);
            loops.loop[d] = {static_cast<ct::index>(random.below(3)),
                             extent - static_cast<ct::index>(random.below(2))};
        }
        // A wide load may read to the end of its 16 bytes.
        in.resize(elements + 3);
        out.resize(in.size());
        std::iota(in.begin(), in.end(), T{1});
    }

    template <class Element>
    ct::view<Element, Rank> view_of(Element* data) {
        handle.data = const_cast<T*>(data);
        return ct::view<Element, Rank>(handle);
    }

    /// `in` where the nest has a point, and 0 elsewhere.
    template <class Nest>
    std::vector<T> covered(const Nest& nest) const {
        std::vector<T> wanted(in.size());
        for (ct::index n = 0; n + 3 < std::ssize(in); ++n) {
            std::array<ct::index, Rank> at{};
            bool inside = true;
            for (int d = 0; d < Rank; ++d) {
                at[d] = n / handle.stride[d] % handle.extent[d];
                inside = inside && at[d] >= loops.loop[d].begin && at[d] < loops.loop[d].end;
            }
            const bool below_diagonal = at.back() >= 1 && at.back() < 2 * at.front();
            wanted[n] = inside && (!nest.has_row_bounds || below_diagonal) ? in[n] : T{};
        }
        return wanted;
    }
};

template <class Mapping, class T, int Rank, bool Triangle = false>
void check_mapping() {
    ct::Random random(Rank);
    for (int trial = 0; trial < 12; ++trial) {
        INFO("rank ", Rank, ", collapse ", Mapping::collapse, ", trial ", trial);
        Case<T, Rank> data(random);
        const auto nest = [&] {
            if constexpr (Triangle) {
                return data.loops.with_row_bounds(
                    [](ct::index i, auto...) { return ct::span{1, 2 * i}; });
            } else {
                return data.loops;
            }
        }();
        const auto in = data.view_of(std::as_const(data.in).data());
        const auto out = data.view_of(data.out.data());
        std::vector<T> wanted = data.covered(nest);
        using Total = std::conditional_t<std::is_floating_point_v<T>, double, long>;
        Total total = -1;
        // A point that is visited twice, or not at all, shows in each of the three.
        run<Mapping>(random_launch(random), [&](const auto& queue) {
            queue.assign(out, nest, [=](auto... at) { return out(at...) + 3 * in(at...); });
            queue.for_each(nest, [=](auto... at) { out(at...) -= 2 * in(at...); });
            queue.sum(total, nest, [=](auto... at) { return in(at...); });
        });
        CHECK(data.out == wanted);
        CHECK(total == std::accumulate(wanted.begin(), wanted.end(), Total{}));
    }
}

} // namespace

TEST_CASE("every point of a plain launch is visited once") {
    check_mapping<ct::grid_mapping<>, double, 1>();
    check_mapping<ct::grid_mapping<>, int, 3>();
    check_mapping<ct::grid_mapping<>, float, 4>();
}

TEST_CASE("loops that are not mapped to the grid run within a thread") {
    check_mapping<ct::grid_mapping<1, 2, true>, double, 3>();
    check_mapping<ct::grid_mapping<2, 3>, float, 4, true>();
}

TEST_CASE("items and wide loads cover ranges that start and end anywhere") {
    check_mapping<ct::grid_mapping<1, 4, true>, float, 1>();
    check_mapping<ct::grid_mapping<2, 3, true>, double, 2, true>();
    check_mapping<ct::grid_mapping<3, 2, true>, int, 3>();
}

TEST_CASE("a loop too long to count in 32 bits takes several launches") {
    check_mapping<ct::grid_mapping<4, 2, true, 5>, double, 4>();
    ct::index visits = 0;
    const auto count_visits = [counter = &visits](const auto& queue) {
        queue.for_each(ct::range(ct::span{1L << 40, (1L << 40) + 11}),
                       [=](ct::index i) { *counter += i >> 40; });
    };
    CHECK(run<ct::grid_mapping<1, 1, false, 4>>({.threads = 2}, count_visits) == 3);
    CHECK(visits == 11);
}

TEST_CASE("reductions, scans, atomics and teams give exact results") {
    ct::Random random(2);
    operations::check_all(
        [&](const auto& entry) { run<ct::grid_mapping<2, 2>>(random_launch(random), entry); },
        {0, 1, 33, 257, 1004});
}

TEST_CASE("launch bounds limit a launch's own threads, but not a team's members") {
    std::array<unsigned, 2> threads{};
    run<ct::grid_mapping<>>({.threads = 32}, [seen = threads.data()](const auto& queue) {
        queue.with({.threads = 64}).for_each(ct::range(1), [=](ct::index) {
            seen[0] = blockDim.x;
        });
        queue.for_each_team(ct::range(1), ct::team_of<64>{},
                            [=](auto&, ct::index) { seen[1] = blockDim.x; });
    });
    CHECK(threads == std::array{32U, 64U});
}

TEST_CASE("the largest block adds up, and an empty sum is 0") {
    for (const int lanes : {32, 64}) {
        for (const ct::index points : {0, 2500}) {
            warpSize = lanes;
            unsigned total = 7;
            run<ct::grid_mapping<>>({.threads = 1024}, [&](const auto& queue) {
                queue.sum(total, ct::range(points), [](ct::index) { return 1U; });
            });
            CHECK(total == points);
        }
    }
}

TEST_CASE("the harness itself sees a barrier that only some threads reach") {
    warpSize = 32;
    const auto lopsided = [](void**) {
        if (threadIdx.x % 2 == 0) {
            __syncthreads();
        } else {
            __shfl_down(1, 1);
        }
    };
    CHECK(simt::run({}, {.x = 8}, lopsided, nullptr) != nullptr);
}
