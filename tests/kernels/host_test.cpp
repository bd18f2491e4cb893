#include "system/random.hpp"
#include "tests/kernels/operations.hpp"

#include <crosstune/layouts.hpp>
#include <crosstune/portable.hpp>
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <limits>
#include <numeric>

namespace ct = crosstune;

namespace {

/// More threads than a small machine has cores, so that work is really shared.
class Threads {
public:
    Threads() { omp_set_num_threads(3); }
    Threads(const Threads&) = delete;
    Threads& operator=(const Threads&) = delete;
    ~Threads() { omp_set_num_threads(before_); }

private:
    int before_ = omp_get_max_threads();
};

ct::index pick(ct::Random& random, std::initializer_list<ct::index> choices) {
    return choices.begin()[random.below(choices.size())];
}

ct::launch_settings random_launch(ct::Random& random) {
    const auto tile = [&] { return pick(random, {0, 0, 0, 1, 2, 5, 16, INT32_MAX}); };
    return {.teams = pick(random, {0, 0, 1, 2, 7, INT32_MAX}),
            .threads = static_cast<int>(pick(random, {0, 1, 2, 256})),
            .collapse = static_cast<int>(pick(random, {1, 2, 3, 4})),
            .tile = {tile(), tile(), tile()},
            .schedule = static_cast<ct::schedule_kind>(random.below(3))};
}

template <int Rank>
ct::nest<Rank> random_nest(ct::Random& random) {
    ct::nest<Rank> loops{};
    for (ct::span& loop : loops.loop) {
        loop.begin = pick(random, {-3, 0, 1, 1L << 40});
        loop.end = loop.begin + pick(random, {-1, 0, 1, 1, 2, 3, 3, 5, 7, 8, 17,
                                              Rank == 1   ? 40'009
                                              : Rank == 2 ? 131
                                                          : 4});
    }
    return loops;
}

/// The row-major number of a point, or -1 if it lies outside the nest.
template <int Rank, class... Index>
ct::index number_of(const ct::nest<Rank>& loops, Index... position) {
    ct::index number = 0;
    const ct::span* loop = loops.loop;
    for (const ct::index i : {position...}) {
        if (i < loop->begin || i >= loop->end) {
            return -1;
        }
        number = number * loop->size() + i - loop->begin;
        ++loop;
    }
    return number;
}

} // namespace

TEST_CASE_TEMPLATE("every point is visited once, whatever the launch", Nest, ct::nest<1>,
                   ct::nest<2>, ct::nest<3>, ct::nest<4>) {
    const Threads threads;
    ct::Random random(Nest::rank);
    for (int trial = 0; trial < 300; ++trial) {
        CAPTURE(trial);
        const ct::host_queue queue(random_launch(random));
        const Nest loops = random_nest<Nest::rank>(random);
        ct::index points = 1;
        for (const ct::span& loop : loops.loop) {
            points *= loop.size();
        }
        // The first counter is for points outside the nest.
        std::vector<std::atomic<int>> visits(points + 1);
        queue.for_each(loops,
                       [&](auto... position) { ++visits[number_of(loops, position...) + 1]; });
        REQUIRE(visits[0] == 0);
        REQUIRE(std::count(visits.begin(), visits.end(), 1) == points);

        ct::index total = -1;
        queue.sum(total, loops,
                  [=](auto... position) { return number_of(loops, position...) + 1; });
        REQUIRE(total == points * (points + 1) / 2);
    }
}

TEST_CASE("row bounds narrow a row and never widen it") {
    const Threads threads;
    ct::Random random(5);
    constexpr ct::index n = 37;
    const auto band = ct::range(n, ct::span{2, n - 1}).with_row_bounds([](ct::index i) {
        return ct::span{2 * i - 20, i + 9};
    });
    for (int trial = 0; trial < 100; ++trial) {
        std::vector<int> visits(n * n);
        std::vector<int> expected(n * n);
        ct::host_queue(random_launch(random)).for_each(band, [&](ct::index i, ct::index j) {
            ++visits.at(i * n + j);
        });
        for (ct::index i = 0; i < n; ++i) {
            for (ct::index j = 2; j < n - 1; ++j) {
                expected[i * n + j] = j >= 2 * i - 20 && j < i + 9 ? 1 : 0;
            }
        }
        REQUIRE(visits == expected);
    }
}

TEST_CASE_TEMPLATE("reductions, scans, atomics and teams give exact results", Queue,
                   ct::host_queue<>, ct::host_queue<true, 2>) {
    const Threads threads;
    ct::Random random(2);
    operations::check_all([&](const auto& entry) { entry(Queue(random_launch(random))); },
                          {0, 1, 2, 33, 64, 257, 1001, 4099, 40'009, 300'007});
}

TEST_CASE("a launch may have settings of its own") {
    const Threads threads;
    const ct::host_queue<> queue({.threads = 2});
    const auto threads_in = [](const auto& chosen) {
        int most = 0;
        chosen.reduce(
            ct::range(64, 64), ct::by_max<int>(),
            [](ct::index, ct::index) { return omp_get_num_threads(); },
            [&](int total) { most = total; });
        return most;
    };
    CHECK(threads_in(queue.with({.threads = 3})) == 3);
    CHECK(threads_in(queue.with({.collapse = 2})) == 2);
}

TEST_CASE("threads is an upper limit") {
    const Threads threads;
    for (const auto& [limit, used] : {std::pair{1, 1}, {2, 2}, {256, 3}, {0, 3}}) {
        std::vector<int> thread_of(60);
        ct::host_queue({.threads = limit, .tile = {1}}).for_each(ct::range(60), [&](ct::index i) {
            thread_of[i] = omp_get_thread_num();
        });
        CHECK(std::ranges::max(thread_of) == used - 1);
    }
}

TEST_CASE("a single loop is shared out evenly, whatever its length") {
    const Threads threads;
    for (const ct::index n : {3'000, 16'385, 50'000, 100'000, 1'000'003}) {
        std::vector<int> thread_of(n);
        ct::host_queue().for_each(ct::range(n),
                                  [&](ct::index i) { thread_of[i] = omp_get_thread_num(); });
        CHECK(std::ranges::count(thread_of, 0) < n * 34 / 100);
    }
}

TEST_CASE("a sum of floats is gathered in the result's type") {
    double total = 0;
    constexpr ct::index rows = 1001;
    ct::host_queue({.threads = 1}).sum(total, ct::range(rows, 1), [](ct::index i, ct::index) {
        return i == 0 ? 0x1p30F : 1.0F;
    });
    CHECK(total == 0x1p30 + rows - 1);
}

TEST_CASE("a sum of ints does not overflow within a row if its result is wider") {
    long total = 0;
    const auto large = [](ct::index, ct::index) { return 1 << 30; };
    ct::host_queue({.threads = 1}).sum(total, ct::range(3, 100), large);
    CHECK(total == 300L << 30);
}

TEST_CASE_TEMPLATE("streaming to unaligned rows leaves their neighbours untouched", T,
                   unsigned char, float, double) {
    const Threads threads;
    ct::Random random(6);
    constexpr ct::index rows = 5;
    constexpr ct::index stride = 211;
    for (int trial = 0; trial < 150; ++trial) {
        CAPTURE(trial);
        const auto start = static_cast<ct::index>(random.below(64));
        const auto first = static_cast<ct::index>(random.below(70));
        const ct::span columns{first, first + pick(random, {0, 1, 7, 8, 16, 63, 64, 65, 140})};
        std::vector<T> memory(64 + rows * stride, T{200});
        std::vector<T> expected = memory;
        const ct::view<T, 2> out({memory.data() + start, {rows, stride}, {stride, 1}});
        const auto body = [=](ct::index i, ct::index j) {
            return static_cast<T>(out(i, j) - 200 + (7 * i + j) % 199);
        };
        for (ct::index i = 1; i < rows - 1; ++i) {
            for (ct::index j = columns.begin; j < columns.end; ++j) {
                expected[start + i * stride + j] = body(i, j);
            }
        }
        ct::host_queue<true>(random_launch(random))
            .assign(out, ct::range(ct::span{1, rows - 1}, columns), body);
        REQUIRE(memory == expected);
    }
}

TEST_CASE_TEMPLATE("interleaved rows are each computed once, in place too", Queue,
                   ct::host_queue<false, 2>, ct::host_queue<true, 2>, ct::host_queue<true, 3>) {
    const Threads threads;
    ct::Random random(7);
    for (int trial = 0; trial < 200; ++trial) {
        CAPTURE(trial);
        const Queue queue(random_launch(random));
        // Only some strides start each row at the same point of a cache line.
        const ct::index stride = pick(random, {80, 96, 83});
        const ct::span rows{1, pick(random, {1, 2, 3, 4, 8, 11})};
        const ct::span columns{pick(random, {0, 1, 9}), pick(random, {0, 10, 33, 80})};
        const ct::span line{columns.begin, pick(random, {0, 127, 128, 200, 391, 24 * stride})};
        std::vector<float> memory(24 * stride);
        std::iota(memory.begin(), memory.end(), 0.0F);
        std::vector<float> expected = memory;
        const ct::view<float, 3> cube({memory.data(), {2, 12, stride}, {12 * stride, stride, 1}});
        const ct::view<float, 1> flat({memory.data(), {24 * stride}, {1}});
        const auto in_cube = [=](auto... position) { return cube(position...) + 1; };
        const auto in_line = [=](ct::index i) { return flat(i) + 1; };
        double cube_sum = 0;
        for (ct::index row = 0; row < 2 * rows.size(); ++row) {
            for (ct::index k = columns.begin; k < columns.end; ++k) {
                cube_sum += ++expected[(row % 2 * 12 + 1 + row / 2) * stride + k];
            }
        }
        double total = -1;
        queue.sum(total, ct::range(2, rows, columns), in_cube);
        REQUIRE(total == cube_sum);
        queue.assign(cube, ct::range(2, rows, columns), ct::with_prefetch(in_cube, cube, 1, 0, 0));
        REQUIRE(memory == expected);

        double line_sum = 0;
        for (ct::index i = line.begin; i < line.end; ++i) {
            line_sum += ++expected[i];
        }
        queue.sum(total, ct::range(line), in_line);
        REQUIRE(total == line_sum);
        queue.assign(flat, ct::range(line), in_line);
        REQUIRE(memory == expected);
    }
}

TEST_CASE("packs keep their lanes in order, and sum_of takes each term once") {
    std::vector<double> lanes;
    ct::unpack<double>(ct::pack_of<double>([](ct::index lane) { return lane; }) * 2.0,
                       [&](ct::index lane, double value) {
                           CHECK(value == static_cast<double>(2 * lane));
                           lanes.push_back(value);
                       });
    CHECK(lanes.size() == ct::pack_size<double>);
    for (ct::index count = 0; count < 40; ++count) {
        CHECK(ct::sum_of(count, [](ct::index i) { return 1L << i; }) == (1L << count) - 1);
    }
}

TEST_CASE_TEMPLATE("a sum drops the terms beyond its count, and calls none that is not valid", T,
                   float, double) {
    for (ct::index count = -1; count < 40; ++count) {
        for (const ct::index spare : {0, 1, 7, 40}) {
            std::vector<int> calls(200);
            const T sum = ct::sum_of(count, count + spare, [&](ct::index i) {
                ++calls[i];
                return i < count ? static_cast<T>(i + 1) : std::numeric_limits<T>::quiet_NaN();
            });
            CHECK(sum == static_cast<T>(count * (count + 1)) / 2);
            CHECK(std::all_of(calls.begin() + std::max(count + spare, 0L), calls.end(),
                              [](int made) { return made == 0; }));
        }
    }
}

TEST_CASE("a view with fixed strides finds the elements that a plain one does") {
    constexpr ct::mapping map =
        ct::map_layout({.rank = 3, .lanes = 4, .padded = true}, {{3, 5, 70}}, 4);
    std::vector<int> elements(map.elements);
    using Plain = ct::view<int, 3, 2, 0, 4>;
    using Fixed = ct::with_strides<ct::view<int, 3, 2>, 400, 80, 1>;
    const Fixed fixed(ct::array_handle{elements.data(), {3, 5, 70}, {400, 80, 1}});
    CHECK(&fixed(1, 4, 69) - elements.data() == 789);
    CHECK(fixed.extent(2) == 70);
    const ct::with_strides<Plain, map.stride[0], map.stride[1], map.stride[2]> in_lanes(
        ct::handle_of(elements.data(), map));
    const Plain& plain = in_lanes;
    for (ct::index at = 0; at < 70; ++at) {
        CHECK(&in_lanes(at % 3, at % 5, at) == &plain(at % 3, at % 5, at));
    }
}

TEST_CASE_TEMPLATE("a view is indexed alike under every unit dimension", View, ct::view<int, 4, 0>,
                   ct::view<int, 4, 1>, ct::view<int, 4, 2>, ct::view<int, 4, 2, 6>,
                   ct::view<int, 4, 3>) {
    ct::array_handle array{.extent = {2, 3, 5, 40}};
    ct::index elements = 1;
    for (int step = 0; step < 4; ++step) {
        const int d = (View::unit_dimension + step) % 4;
        array.stride[d] = elements;
        elements = elements * array.extent[d] + 1;
    }
    std::vector<int> memory(elements);
    array.data = memory.data();
    const View view(array);
    const auto loops = ct::range(view.extent(0), view.extent(1), view.extent(2), view.extent(3));
    ct::host_queue<true>().assign(view, loops, [=](auto... position) {
        return static_cast<int>(number_of(loops, position...) + 1);
    });

    const auto [a, b, c, d] = array.stride;
    CHECK(memory[a + 2 * b + 3 * c + 4 * d] == number_of(loops, 1L, 2L, 3L, 4L) + 1);
    std::erase(memory, 0);
    std::ranges::sort(memory);
    std::vector<int> numbers(2 * 3 * 5 * 40);
    std::iota(numbers.begin(), numbers.end(), 1);
    CHECK(memory == numbers);
}
