#include "agent/monitor/energy_meter.hpp"
#include "system/errors.hpp"
#include "system/file.hpp"
#include "system/text.hpp"

namespace crosstune::monitor {
namespace {

namespace fs = std::filesystem;

std::int64_t read_microjoules(const fs::path& file) {
    std::string text;
    try {
        text = read_file(file);
    } catch (const Error& error) {
        throw Error(std::string(error.what()) + "; Linux lets only root read it, unless an "
                                                "administrator changes its permissions");
    }
    if (const auto number = parse_integer(trim(text))) {
        return *number;
    }
    throw Error(file.string() + " does not hold a number");
}

/// The other zones, such as `core` and `psys`, lie within these or around them. `intel-rapl-mmio`
/// repeats a package. AMD's processors have the same names.
bool is_counted(const fs::path& zone) {
    if (!zone.filename().string().starts_with("intel-rapl:")) {
        return false;
    }
    const std::string name = trim(read_file(zone / "name"));
    return name.starts_with("package") || name == "dram";
}

struct Zone {
    fs::path counter;
    std::int64_t range;
    std::int64_t last;
};

} // namespace

EnergyMeter open_rapl(const fs::path& powercap) {
    std::vector<Zone> zones;
    std::error_code absent;
    for (const fs::path& zone : fs::directory_iterator(powercap, absent)) {
        if (is_counted(zone)) {
            zones.push_back({zone / "energy_uj", read_microjoules(zone / "max_energy_range_uj"),
                             read_microjoules(zone / "energy_uj")});
        }
    }
    if (zones.empty()) {
        throw Error(powercap.string() + " has no RAPL counters");
    }
    return [zones, total = std::int64_t{0}]() mutable {
        for (Zone& zone : zones) {
            const std::int64_t now = read_microjoules(zone.counter);
            total += now - zone.last + (now < zone.last ? zone.range : 0);
            zone.last = now;
        }
        return static_cast<double>(total) / 1e6;
    };
}

} // namespace crosstune::monitor
