// An ordinary application on the algorithms: it calibrates a detector's readings, drops the noise,
// and sums up the hits that are left. docs/algorithms.md has the command for each back end.
#include <crosstune/algorithms.hpp>

#include <cstdio>

namespace ct = crosstune;

struct Reading {
    int channel;
    int counts;
};

/// An algorithm object: `map` with `filter` runs as one pass.
struct Hits {
    double threshold;

    CROSSTUNE_FUNCTION static double map(Reading reading, ct::slice<const double> gains) {
        return gains[reading.channel] * reading.counts;
    }
    [[nodiscard]] CROSSTUNE_FUNCTION bool filter(double energy) const { return energy > threshold; }
};

void analyse(const std::vector<Reading>& readings, const std::vector<double>& gains) {
    // The energies never leave the device.
    const auto subtract = [] CROSSTUNE_FUNCTION(double& energy, double base) { energy -= base; };
    const auto deposit = ct::chain().then(Hits{100}, gains).mmap(subtract, 100.0).reduce(ct::sum{});
    std::printf("energy above the threshold: %.2f\n", deposit.run(readings));
}

int main() try {
    const std::vector<double> gains{1.0, 1.25, 0.75, 1.5};
    std::vector<Reading> readings(100'000);
    for (int i = 0; i < 100'000; ++i) {
        readings[i] = {i % 4, i * 37 % 101};
    }
    analyse(readings, gains);
    const ct::transfer_bytes moved = ct::transferred();
    std::printf("%s: %zu bytes uploaded, %zu downloaded\n", ct::backend_name, moved.uploaded,
                moved.downloaded);
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
