#include "system/random.hpp"

#include <crosstune/host/convert.hpp>
#include <crosstune/layouts.hpp>
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <vector>

namespace ct = crosstune;
namespace layouts = crosstune::layouts;

namespace {

/// Every order, and AoSoA in several widths; each with and without padding.
std::vector<ct::layout> every_layout(int rank) {
    std::vector<ct::layout> all;
    ct::layout order = layouts::row(rank);
    do {
        all.push_back(order);
    } while (std::next_permutation(order.order, order.order + rank));
    for (const int lanes : {2, 8, 32}) {
        all.push_back(layouts::aosoa(rank, lanes));
    }
    for (const ct::layout& plain : std::vector(all)) {
        all.push_back(layouts::padded(plain));
    }
    return all;
}

/// Each element holds its row-major number plus 1, and padding holds `gap`.
template <class T>
std::vector<T> numbered(const ct::mapping& map, T gap) {
    std::vector<T> array(map.elements, gap);
    std::array<ct::index, 4> n{1, 1, 1, 1};
    std::copy_n(map.extent, map.rank, n.begin());
    for (ct::index e = 0; e < n[0] * n[1] * n[2] * n[3]; ++e) {
        const ct::index offset =
            map.offset(e / n[3] / n[2] / n[1], e / n[3] / n[2] % n[1], e / n[3] % n[2], e % n[3]);
        array.at(offset) = static_cast<T>(e + 1);
    }
    return array;
}

template <class T>
void check_every_pair(const std::vector<ct::layout>& all, const ct::shape& shape) {
    std::vector<ct::mapping> maps;
    std::vector<std::vector<T>> expected;
    for (const ct::layout& layout : all) {
        expected.push_back(numbered<T>(maps.emplace_back(map_layout(layout, shape, sizeof(T))), 0));
    }
    for (std::size_t a = 0; a < all.size(); ++a) {
        // Its padding differs from the destination's, so that copying any shows.
        const std::vector<T> from = numbered<T>(maps[a], 77);
        for (std::size_t b = 0; b < all.size(); ++b) {
            std::vector<T> to(maps[b].elements);
            ct::convert(from.data(), maps[a], to.data(), maps[b]);
            REQUIRE_MESSAGE(to == expected[b], "from layout ", a, " to ", b);
        }
    }
}

template <ct::layout How, int Fields = 0>
void check_view() {
    constexpr ct::mapping map = map_layout(How, {3, 4, 70}, sizeof(int));
    const std::vector<int> array = numbered(map, 0);
    const ct::view_in<const int, How, Fields> view(handle_of(array.data(), map));
    static_assert(std::is_trivially_copyable_v<decltype(view)>);
    for (int e = 0; e < 3 * 4 * 70; ++e) {
        REQUIRE(view(e / 280, e / 70 % 4, e % 70) == e + 1);
    }
}

struct Particle {
    double x;
    float mass;
    short kind;
    bool alive;
    double y;
};

template <ct::layout How>
void check_structs() {
    using word = ct::word_of<Particle>;
    constexpr ct::shape shape{ct::words_in<Particle>, 21};
    const ct::mapping native = map_layout(layouts::aos(2), shape, sizeof(word));
    const ct::mapping map = map_layout(How, shape, sizeof(word));
    std::vector<Particle> plain;
    for (short i = 0; i < 21; ++i) {
        plain.push_back({i + 0.5, 2.0F * static_cast<float>(i), i, true, -1.0 * i});
    }
    std::vector<word> words(map.elements);
    ct::convert(reinterpret_cast<const word*>(plain.data()), native, words.data(), map);

    const auto view =
        ct::as_structs<Particle>(ct::view_in<word, How>(handle_of(words.data(), map)));
    static_assert(std::is_trivially_copyable_v<decltype(view)>);
    CHECK(view.extent(0) == 21);
    CHECK(view.get(&Particle::mass, 19) == 38);
    CHECK(view.get(&Particle::y, 9) == -9);
    view.set(&Particle::kind, 99, 10);
    view.store(view.load(10), 3);

    ct::convert(words.data(), map, reinterpret_cast<word*>(plain.data()), native);
    const Particle& moved = plain[3];
    CHECK(
        (moved.x == 10.5 && moved.mass == 20 && moved.kind == 99 && moved.alive && moved.y == -10));
    CHECK(plain[11].kind == 11);
}

} // namespace

TEST_CASE("each layout puts an element where its name says") {
    const auto offset = [](const ct::layout& layout) {
        return map_layout(layout, {3, 2, 70}, 4).offset(2, 1, 13);
    };
    CHECK(offset(layouts::soa(3)) == (2 * 2 + 1) * 70 + 13);
    CHECK(offset(layouts::column(3)) == (13 * 2 + 1) * 3 + 2);
    CHECK(offset(layouts::aos(3)) == (1 * 70 + 13) * 3 + 2);
    CHECK(offset(layouts::ordered(2, 1, 3)) == (1 * 3 + 2) * 70 + 13);
    CHECK(offset(layouts::aosoa(3, 8)) == ((1 * 9 + 1) * 3 + 2) * 8 + 5);
    CHECK(offset(layouts::padded(layouts::row(3))) == 2 * 176 + 1 * 80 + 13);
}

TEST_CASE("a view finds the elements of its layout") {
    check_view<layouts::row(3)>();
    check_view<layouts::padded(layouts::column(3))>();
    check_view<layouts::ordered(3, 1, 2)>();
    check_view<layouts::aos(3), 3>();
    check_view<layouts::aosoa(3, 8), 3>();
    check_view<layouts::padded(layouts::aosoa(3, 64))>();
}

TEST_CASE("any layout converts to any other, and no padding is touched") {
    check_every_pair<std::int32_t>(every_layout(4), {3, 2, 5, 43});
    check_every_pair<double>(every_layout(3), {4, 37, 45});
    check_every_pair<std::uint8_t>(every_layout(2), {2, 9001});
    check_every_pair<std::int16_t>(every_layout(1), {300});
    ct::Random random(7);
    for (int trial = 0; trial < 30; ++trial) {
        ct::shape shape{};
        for (ct::index& extent : shape.extent) {
            extent = static_cast<ct::index>(random.below(random.below(2) == 0 ? 3 : 18));
        }
        check_every_pair<float>(every_layout(2 + trial % 2), shape);
    }
}

TEST_CASE("an array that is large enough to be threaded and streamed converts too") {
    check_every_pair<std::int64_t>(
        {layouts::aos(2), layouts::padded(layouts::soa(2)), layouts::aosoa(2, 64)}, {3, 350'003});
}

TEST_CASE("structs of mixed members take any layout") {
    check_structs<layouts::soa(2)>();
    check_structs<layouts::aos(2)>();
    check_structs<layouts::aosoa(2, 8)>();
}

TEST_CASE("an array is converted in place") {
    const ct::mapping from = map_layout(layouts::aos(2), {3, 1000}, sizeof(int));
    const ct::mapping to = map_layout(layouts::soa(2), {3, 1000}, sizeof(int));
    std::vector<int> array = numbered(from, 0);
    ct::convert(array.data(), from, array.data(), to);
    CHECK(array == numbered(to, 0));
}
