// The same loops on views and on raw pointers, in the same layout and the same memory. The arrays
// fit in the cache, where any cost of indexing shows most.
#include "bench/layouts/rounds.hpp"

#include <crosstune/layouts.hpp>

#include <algorithm>
#include <vector>

namespace ct = crosstune;
using Index = ct::index;

namespace {

constexpr int fields = 4;
constexpr int lanes = 16;
constexpr int repeats = 100;

/// `in` and `out` take (i, j, k).
template <class Out, class In>
[[gnu::noinline]] void stencil(Out out, In in, Index n, Index row) {
    for (Index i = 1; i < n - 1; ++i) {
        for (Index j = 1; j < n - 1; ++j) {
#pragma omp simd
            for (Index k = 1; k < row - 1; ++k) {
                out(i, j, k) = in(i - 1, j, k) + in(i + 1, j, k) + in(i, j - 1, k) +
                               in(i, j + 1, k) + in(i, j, k - 1) + in(i, j, k + 1);
            }
        }
    }
}

/// `in` takes (field, i).
template <class In>
[[gnu::noinline]] void energy(float* out, In in, Index count) {
#pragma omp simd
    for (Index i = 0; i < count; ++i) {
        out[i] = in(3, i) * (in(0, i) * in(0, i) + in(1, i) * in(1, i) + in(2, i) * in(2, i));
    }
}

void compare(const std::string& name, const bench::Filled<float>& out, Index count,
             const std::function<void()>& raw, const std::function<void()>& viewed) {
    out.refill();
    raw();
    const std::vector<float> expected(out.data(), out.data() + count);
    out.refill();
    viewed();
    bench::require(std::equal(expected.begin(), expected.end(), out.data()), name);
    const auto repeated = [](const std::function<void()>& run) {
        return [&run] {
            for (int i = 0; i < repeats; ++i) {
                run();
            }
        };
    };
    bench::time_pairs(name, repeated(raw), repeated(viewed));
}

/// Keeps a size from being compiled in, which no real program could count on.
Index at_run_time(Index size) {
    const volatile Index hidden = size;
    return hidden;
}

void compare_stencils() {
    const Index n = at_run_time(14);
    const Index row = at_run_time(258);
    const ct::mapping map = map_layout(ct::layouts::row(3), {n, n, row}, sizeof(float));
    const bench::Filled<float> in(map.elements);
    const bench::Filled<float> out(map.elements);
    const auto raw = [=](float* data) {
        return [=](Index i, Index j, Index k) -> float& { return data[(i * n + j) * row + k]; };
    };
    const auto view = [&](float* data) { return ct::view<float, 3>(handle_of(data, map)); };
    compare(
        "stencil, row-major", out, map.elements,
        [&] { stencil(raw(out.data()), raw(in.data()), n, row); },
        [&] { stencil(view(out.data()), view(in.data()), n, row); });
}

template <ct::layout How, int Fields, class Offset>
void compare_energies(const std::string& name, Offset offset) {
    const Index count = at_run_time(20'000);
    const ct::mapping map = map_layout(How, {fields, count}, sizeof(float));
    const bench::Filled<float> in(map.elements);
    const bench::Filled<float> out(count);
    const auto raw = [=, data = in.data()](Index f, Index i) { return data[offset(f, i, count)]; };
    const ct::view_in<const float, How, Fields> view(handle_of(in.data(), map));
    compare(
        name, out, count, [&] { energy(out.data(), raw, count); },
        [&] { energy(out.data(), view, count); });
}

} // namespace

void bench::compare_all() {
    compare_stencils();
    compare_energies<ct::layouts::soa(2), 0>("particles, SoA",
                                             [](Index f, Index i, Index n) { return f * n + i; });
    compare_energies<ct::layouts::aos(2), fields>(
        "particles, AoS", [](Index f, Index i, Index) { return i * fields + f; });
    compare_energies<ct::layouts::aosoa(2, lanes), fields>(
        "particles, AoSoA",
        [](Index f, Index i, Index) { return (i / lanes * fields + f) * lanes + i % lanes; });
}
