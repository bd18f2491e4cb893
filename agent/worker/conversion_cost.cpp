#include "agent/worker/conversion_cost.hpp"

#include "tuner/analysis/conversion.hpp"
#include "tuner/statistics/statistics.hpp"

namespace crosstune::worker {
namespace {

constexpr int samples = 3;

struct Times {
    double from_dense_ns = 0;
    double to_dense_ns = 0;
};

/// The first run is not timed, since it touches the pages.
double median_ns(const std::function<void()>& run) {
    run();
    std::vector<double> times_ns;
    while (times_ns.size() < samples) {
        const auto start = std::chrono::steady_clock::now();
        run();
        times_ns.push_back(backends::Nanoseconds(std::chrono::steady_clock::now() - start).count());
    }
    return statistics::median(times_ns);
}

/// On memory of its own, because the variant's arrays may be read-only or hold results.
Times time_conversion(const arrays::Conversion& conversion) {
    const auto bytes =
        static_cast<std::size_t>(conversion.placement.elements * conversion.element_bytes);
    const MemoryMap dense(bytes, PROT_READ | PROT_WRITE);
    const MemoryMap array(bytes, PROT_READ | PROT_WRITE);
    const auto there = [&] { conversion.from_dense(dense.data(), array.data()); };
    const auto back = [&] { conversion.to_dense(array.data(), dense.data()); };
    // Pages that were never written are all one page, which would be read from the cache.
    back();
    return {median_ns(there), median_ns(back)};
}

} // namespace

Metrics conversion_cost(const Kernel& kernel, const backends::Binding& binding) {
    if (!is_portable(kernel)) {
        return {};
    }
    static std::map<arrays::Conversion, Times> known;
    double total_ns = 0;
    for (std::size_t i = 0; i < binding.arrays.size(); ++i) {
        const Role role = kernel.arguments[i].role;
        const auto conversion = binding.arrays[i] && role != Role::scratch
                                    ? binding.arrays[i]->host().conversion()
                                    : std::nullopt;
        if (!conversion) {
            continue;
        }
        if (!known.contains(*conversion)) {
            known[*conversion] = time_conversion(*conversion);
        }
        const Times& times = known[*conversion];
        total_ns +=
            (is_input(role) ? times.from_dense_ns : 0) + (is_output(role) ? times.to_dense_ns : 0);
    }
    return {{analysis::conversion_metric, total_ns}};
}

} // namespace crosstune::worker
