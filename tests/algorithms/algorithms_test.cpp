// The algorithms against plain loops. It is one source, since it is built for every back end.
#include <crosstune/algorithms.hpp>
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <span>

namespace ct = crosstune;

namespace {

using Numbers = std::vector<long>;

const bool on_host = std::strcmp(ct::backend_name, "openmp") == 0;

/// Between 1 and 1009, in no order.
Numbers numbers(long count, long seed = 1) {
    Numbers values(count);
    for (long i = 0; i < count; ++i) {
        values[i] = (i * i * 31 + i * 7919 + seed * 613) % 1009 + 1;
    }
    return values;
}

/// Sizes around a warp and a block, with blocks that end in part of a warp, more parts than a
/// block has threads, and more teams than elements.
template <class Test>
void for_every_shape(Test test) {
    const ct::launch_settings shapes[]{
        {},
        {.teams = 1, .threads = 1},
        {.teams = 3, .threads = 80, .schedule = ct::schedule_kind::dynamic},
        {.teams = 50, .threads = 7, .tile = {5}, .schedule = ct::schedule_kind::guided}};
    for (const long count : {0, 1, 2, 65, 777}) {
        for (const ct::launch_settings& settings : shapes) {
            CAPTURE(count);
            CAPTURE(settings.threads);
            test(count, settings);
        }
    }
}

template <class Work>
ct::transfer_bytes transfers_of(Work work) {
    const ct::transfer_bytes before = ct::transferred();
    work();
    return {ct::transferred().uploaded - before.uploaded,
            ct::transferred().downloaded - before.downloaded};
}

struct Triple {
    CROSSTUNE_FUNCTION static long map(long x) { return 3 * x; }
};

struct AddTo {
    long amount;
    CROSSTUNE_FUNCTION void mmap(long& x) const { x += amount; }
};

struct Multiples {
    long of;
    template <class T>
    [[nodiscard]] CROSSTUNE_FUNCTION bool filter(T x) const {
        return x % of == 0;
    }
};

struct EvenTriples : Triple, Multiples {};

/// Wider than a shuffle, and not a whole number of words.
struct Extremes {
    short least = 32767;
    short most = -32768;
    short counts[3]{};
};

struct Survey {
    Extremes identity;
    CROSSTUNE_FUNCTION static Extremes map(long x) {
        Extremes one{static_cast<short>(x), static_cast<short>(x)};
        one.counts[x % 3] = 1;
        return one;
    }
    CROSSTUNE_FUNCTION static Extremes reduce(Extremes a, const Extremes& b) {
        a.least = ct::minimum{}(a.least, b.least);
        a.most = ct::maximum{}(a.most, b.most);
        for (int i = 0; i < 3; ++i) {
            a.counts[i] = static_cast<short>(a.counts[i] + b.counts[i]);
        }
        return a;
    }
};

template <ct::memory Where>
void check_memory() {
    const Numbers x = numbers(100);
    auto y = ct::upload<Where>(x);
    ct::mmap(y, AddTo{1});
    const ct::buffer<long, Where> tripled = ct::map(y, Triple{});
    const ct::buffer<long, Where> kept = ct::filter(tripled, Multiples{2});
    Numbers expected;
    for (const long value : x) {
        if (value % 2 == 1) {
            expected.push_back(3 * (value + 1));
        }
    }
    CHECK(ct::download(kept) == expected);
    CHECK(ct::reduce(kept, ct::maximum{}) == *std::max_element(expected.begin(), expected.end()));
}

} // namespace

TEST_CASE("map, map_into and mmap take five collections and context") {
    const auto mix = [] CROSSTUNE_FUNCTION(long a, long b, long c, long d, long e, long scale,
                                           ct::slice<const long> table) {
        return a + 2 * b + 3 * c + 5 * d + scale * e + table[a % table.size()];
    };
    const auto axpy = [] CROSSTUNE_FUNCTION(long& y, long x, long a) { y += a * x; };
    for_every_shape([&](long n, const ct::launch_settings& settings) {
        Numbers a = numbers(n);
        const Numbers b = numbers(n, 2), c = numbers(n, 3), d = numbers(n, 4), e = numbers(n, 5);
        const Numbers table = numbers(11);
        Numbers expected(n);
        for (long i = 0; i < n; ++i) {
            expected[i] = a[i] + 2 * b[i] + 3 * c[i] + 5 * d[i] + 7 * e[i] + table[a[i] % 11];
        }
        const auto on_device = ct::upload(c);
        const auto all = ct::over(a, b, on_device, d, std::span(e)).with(7L, table);
        CHECK(ct::download(ct::map(all, mix, settings)) == expected);
        ct::map_into(a, all, mix, settings);
        CHECK(a == expected);
        ct::mmap(ct::over(a, b).with(-4L), axpy, settings);
        for (long i = 0; i < n; ++i) {
            expected[i] -= 4 * b[i];
        }
        CHECK(a == expected);
    });
}

TEST_CASE("a collection that mmap is given twice is one collection") {
    Numbers x{1, 2, 3};
    ct::mmap(ct::over(x, x), [] CROSSTUNE_FUNCTION(long& first, const long& again) {
        first += 10;
        first += again;
    });
    CHECK(x == Numbers{22, 24, 26});
}

TEST_CASE("filters keep the order, whether they keep all, some or none") {
    for_every_shape([](long n, const ct::launch_settings& settings) {
        const Numbers x = numbers(n);
        for (const long divisor : {1, 2, 5000}) {
            Numbers kept;
            Numbers tripled;
            for (const long value : x) {
                if (value % divisor == 0) {
                    kept.push_back(value);
                    tripled.push_back(3 * value);
                }
            }
            CHECK(ct::download(ct::filter(x, Multiples{divisor}, settings)) == kept);
            CHECK(ct::download(ct::run(x, EvenTriples{{}, {divisor}}, settings)) == tripled);
        }
    });
}

TEST_CASE("a filter may decide by other collections, and calls its function once an element") {
    const Numbers x{5, 6, 7, 8};
    const int weights[]{9, 0, 9, 1};
    auto calls = ct::upload(Numbers(9));
    long* count = calls.data();
    const auto heavy = [count] CROSSTUNE_FUNCTION(long value, int weight, int least) {
        ++count[value];
        return weight >= least;
    };
    CHECK(ct::download(ct::filter(ct::over(x, weights).with(1), heavy)) == Numbers{5, 7, 8});
    CHECK(ct::download(calls) == Numbers{0, 0, 0, 0, 0, 1, 1, 1, 1});
}

TEST_CASE("reductions of any type agree with a loop") {
    for_every_shape([](long n, const ct::launch_settings& settings) {
        const Numbers x = numbers(n);
        long total = 0;
        Extremes expected;
        for (const long value : x) {
            total += value;
            expected = Survey::reduce(expected, Survey::map(value));
        }
        CHECK(ct::reduce(x, ct::sum{}, settings) == total);
        const Extremes found = ct::run(x, Survey{}, settings);
        CHECK(std::memcmp(&found, &expected, sizeof found) == 0);
    });
}

TEST_CASE("a reduction starts from its operation's identity") {
    using Reals = std::vector<double>;
    CHECK(ct::reduce(Reals{4, NAN, 2.5, 3}, ct::minimum{}) == 2.5);
    CHECK(ct::reduce(Reals{}, ct::minimum{}) == INFINITY);
    CHECK(ct::reduce(Numbers{-4, -2, -3}, ct::maximum{}) == -2);
    CHECK(ct::reduce(Reals{4, 2.5, 3}, ct::product{}) == 30);
    CHECK(ct::reduce(Reals{}, ct::product{}) == 1);
    // The total has the operation's type, not the identity's or the terms'.
    const auto times = [] CROSSTUNE_FUNCTION(double a, double b) { return a * b; };
    CHECK(ct::reduce(Reals{0.5, 0.5}, ct::operation(times, 1)) == 0.25);
    const auto below = [] CROSSTUNE_FUNCTION(long a, long b) { return a < b; };
    CHECK(ct::map_reduce(ct::over(Numbers(300, 1), Numbers(300, 2)), below, ct::sum{}) == 300);
}

TEST_CASE("results live where the first collection does") {
    check_memory<ct::memory::host>();
    check_memory<ct::memory::managed>();
    check_memory<ct::memory::device>();
    auto shared = ct::allocate<long, ct::memory::managed>(1);
    shared[0] = 4;
    ct::run(shared, AddTo{3});
    CHECK(shared[0] == 7);
    static_assert(!std::ranges::range<ct::device_buffer<long>>);
    const bool flags[]{true, false};
    CHECK(ct::download(ct::upload(flags)) == std::vector{true, false});
}

TEST_CASE("explicit launches on device memory transfer nothing") {
    const auto difference = [] CROSSTUNE_FUNCTION(ct::index i, ct::slice<long> out,
                                                  ct::slice<const long> in, long scale) {
        out[i] = scale * (in[i + 1] - in[i]);
    };
    const auto in = ct::upload(Numbers{1, 4, 9, 16});
    auto out = ct::allocate<long>(3);
    const auto moved = transfers_of([&] { ct::launch(3, ct::over(out, in).with(2L), difference); });
    CHECK(moved.uploaded + moved.downloaded == 0);
    Numbers got(3);
    ct::download(got, out);
    CHECK(got == Numbers{6, 10, 14});
    ct::launch(2, ct::over(got, in).with(-1L), difference);
    CHECK(got == Numbers{-3, -5, 14});
}

TEST_CASE("a chain transfers only its input, its filters' counts and its result") {
    const Numbers x = numbers(500);
    Numbers expected;
    for (const long value : x) {
        if ((value + 1) % 2 == 0) {
            expected.push_back(3 * (value + 1) + 10);
        }
    }
    auto steps = ct::chain().mmap(AddTo{1}).map(Triple{}).then(Multiples{2}).then(AddTo{10});
    const std::size_t each = on_host ? 0 : sizeof(long);
    auto moved = transfers_of([&] {
        const ct::host_buffer<long> got = steps.run(x);
        CHECK(Numbers(got.begin(), got.end()) == expected);
    });
    CHECK(moved.uploaded == 500 * each);
    CHECK(moved.downloaded == (1 + expected.size()) * each);
    CHECK(steps.run(Numbers{}).empty());

    const auto on_device = ct::upload(x);
    const auto largest = std::move(steps).reduce(ct::maximum{});
    const long most = *std::max_element(expected.begin(), expected.end());
    moved = transfers_of([&] { CHECK(largest.run(on_device) == most); });
    CHECK(moved.uploaded == 0);
    CHECK(moved.downloaded == 2 * each);
    CHECK(ct::download(on_device) == x);
}

TEST_CASE("a chain outlives its functions, their context and its input") {
    const auto look_up = [] CROSSTUNE_FUNCTION(long x, ct::slice<const long> table) {
        return table[x];
    };
    const auto make = [&] {
        Numbers table{10, 11, 12};
        auto steps =
            ct::chain().map(look_up, table).map_filter(Triple{}, Multiples{2}).mmap(AddTo{1});
        table.assign(3, 0);
        return steps;
    };
    const auto result = make().run(Numbers{2, 1, 0});
    CHECK(ct::download(result) == Numbers{37, 31});
    const auto total = ct::chain()
                           .filter(Multiples{2})
                           .map_reduce(look_up, ct::sum{}, ct::upload(Numbers{1, 2, 4}));
    CHECK(total.run(Numbers{2, 1, 0, 2}) == 9);
    CHECK(total.run(Numbers{1}) == 0);
}

namespace {

std::string asked;

struct Named : AddTo {
    static constexpr const char* kernel = "own";
};

/// Its answer is refused, which shows that it was used.
void hook(const char* kernel, const ct::problem_size* sizes, int count,
          ct::launch_settings& settings) noexcept {
    asked = std::string(kernel) + " " + sizes[count - 1].name + "=" + std::to_string(sizes->value);
    settings.threads = -7;
}

} // namespace

TEST_CASE("settings are the caller's, else the hook's for a named kernel, else the default") {
    Numbers x(3);
    ct::mmap(x, Named{{1}});
    ct::set_settings_hook(hook);
    ct::mmap(x, AddTo{1});
    ct::mmap(x, Named{{1}}, ct::launch_settings{.threads = 2});
    CHECK(asked == "");
    CHECK_THROWS_WITH(ct::mmap(x, Named{{1}}),
                      "crosstune: the launch setting threads is -7; 0 gives its default");
    CHECK(asked == "own n=3");
    CHECK_THROWS(ct::mmap(x, Named{{1}}, "given"));
    CHECK(asked == "given n=3");
    CHECK_THROWS(std::ignore =
                     ct::chain().filter(Multiples{2}).then(Named{{1}}).run(Numbers{2, 3}));
    CHECK(asked == "own n=1");
    ct::set_settings_hook(nullptr);
    CHECK(x == Numbers{3, 3, 3});
}

TEST_CASE("bad arguments throw, and change nothing") {
    Numbers x{1, 2, 3};
    Numbers two{1, 2};
    const auto add = [] CROSSTUNE_FUNCTION(long& a, long b) { a += b; };
    CHECK_THROWS_WITH_AS(ct::mmap(ct::over(x, two), add),
                         "crosstune: mmap: collection 2 has 2 elements, but the first has 3",
                         std::invalid_argument);
    CHECK_THROWS_AS(ct::map_into(two, x, Triple{}), std::invalid_argument);
    CHECK_THROWS_AS(ct::download(two, ct::upload(x)), std::invalid_argument);
    const std::span<long> all(x);
    CHECK_THROWS_AS(ct::mmap(ct::over(all.first(2), all.last(2)), add), std::invalid_argument);
    CHECK(x == Numbers{1, 2, 3});
    CHECK(two == Numbers{1, 2});
    CHECK_THROWS_AS(std::ignore = ct::allocate<long>(1UL << 61), std::length_error);
}

#if !defined(__CUDACC__) && !defined(__HIP__) && !defined(CROSSTUNE_TARGET_FORM)
TEST_CASE("an exception from a function reaches the caller") {
    const auto picky = [](long x) { return x > 1000 ? throw std::domain_error("too big") : x; };
    CHECK_THROWS_AS(std::ignore = ct::map(numbers(5000), picky), std::domain_error);
    CHECK_THROWS_AS(std::ignore = ct::map_reduce(numbers(5000), picky, ct::sum{}),
                    std::domain_error);
}
#else
TEST_CASE("what a device refuses throws, and the device stays usable") {
    CHECK_THROWS_AS(std::ignore = ct::allocate<char>(1L << 60), ct::device_error);
    Numbers x{1};
    if (std::strcmp(ct::backend_name, "openmp_target") != 0) {
        CHECK_THROWS_AS(ct::mmap(x, AddTo{1}, ct::launch_settings{.threads = 5000}),
                        ct::device_error);
    }
    ct::mmap(x, AddTo{1});
    CHECK(x == Numbers{2});
}
#endif

#ifndef SIMT
TEST_CASE("millions of elements, with every part at work") {
    const Numbers x = numbers(3'000'017);
    Numbers even;
    long total = 0;
    for (const long value : x) {
        total += value;
        if (value % 2 == 0) {
            even.push_back(value);
        }
    }
    CHECK(ct::reduce(x, ct::sum{}) == total);
    CHECK(ct::download(ct::filter(x, Multiples{2})) == even);
}
#endif
