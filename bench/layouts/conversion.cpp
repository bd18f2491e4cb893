// The library's conversion from AoS to SoA, beside memcpy of as many bytes on as many threads.
#include "bench/layouts/rounds.hpp"

#include <crosstune/host/convert.hpp>
#include <crosstune/layouts.hpp>

#include <cstring>

namespace ct = crosstune;

namespace {

template <class T>
void compare(const std::string& name, ct::index fields) {
    constexpr ct::index bytes = ct::index{256} << 20;
    const ct::index count = bytes / fields / ct::index{sizeof(T)};
    const ct::mapping aos = map_layout(ct::layouts::aos(2), {fields, count}, sizeof(T));
    const ct::mapping soa = map_layout(ct::layouts::soa(2), {fields, count}, sizeof(T));
    const bench::Filled<T> from(aos.elements);
    const bench::Filled<T> to(soa.elements);
    const auto plain = [&] {
#pragma omp parallel
        {
            const ct::index first = aos.elements * omp_get_thread_num() / omp_get_num_threads();
            const ct::index end = aos.elements * (omp_get_thread_num() + 1) / omp_get_num_threads();
            std::memcpy(to.data() + first, from.data() + first, (end - first) * sizeof(T));
        }
    };
    const auto converted = [&] { ct::convert(from.data(), aos, to.data(), soa); };
    converted();
    for (ct::index i = 0; i < count; i += 997) {
        bench::require(to.data()[i % fields * count + i] == from.data()[i * fields + i % fields],
                       name);
    }
    bench::time_pairs(name, plain, converted);
}

} // namespace

void bench::compare_all() {
    compare<float>("3 floats", 3);
    compare<double>("4 doubles", 4);
    compare<float>("7 floats", 7);
    compare<double>("13 doubles", 13);
}
