// The meters against a folder and a library that these tests make. No real counter is read.
#include "agent/monitor/energy_meter.hpp"
#include "tests/agent/shared_library.hpp"
#include "tests/schema/refusal.hpp"
#include "tests/schema/temporary_folder.hpp"

using namespace crosstune;
using namespace crosstune::testing;

TEST_CASE("RAPL sums packages and memory once each, across a wrap") {
    const Files zones{{"intel-rapl:0", "package-0"}, {"intel-rapl:0:0", "core"},
                      {"intel-rapl:0:1", "dram"},    {"intel-rapl:1", "package-1"},
                      {"intel-rapl:2", "psys"},      {"intel-rapl-mmio:0", "package-0"}};
    const TemporaryFolder folder;
    CHECK_THROWS_WITH(monitor::open_rapl(folder.path()), doctest::Contains("has no RAPL counters"));
    const auto set_counters = [&](const char* microjoules) {
        for (const auto& [zone, name] : zones) {
            write_file(folder.path() / zone / "name", name + "\n");
            write_file(folder.path() / zone / "max_energy_range_uj", "10000000\n");
            write_file(folder.path() / zone / "energy_uj", microjoules);
        }
    };
    set_counters("7000000\n");
    const auto meter = monitor::open_rapl(folder.path());
    set_counters("9000000\n");
    CHECK(meter() == 3 * 2);
    set_counters("1000000\n");
    CHECK(meter() == 3 * 4);
    set_counters("none\n");
    CHECK_THROWS_WITH(meter(), doctest::Contains("energy_uj does not hold a number"));
}

TEST_CASE("NVML reads the card with the given UUID") {
    const TemporaryFolder folder(Files{{"nvml.c", R"(
        #include <string.h>
        static unsigned long long cards[2];
        int nvmlInit_v2(void) { return 0; }
        int nvmlShutdown(void) { return 0; }
        const char* nvmlErrorString(int code) { return code == 6 ? "Not Found" : "Not Supported"; }
        int nvmlDeviceGetHandleByUUID(const char* uuid, void** card) {
            *card = &cards[strcmp(uuid, "GPU-new") == 0];
            return *card == cards && strcmp(uuid, "GPU-old") != 0 ? 6 : 0;
        }
        int nvmlDeviceGetTotalEnergyConsumption(unsigned long long* card, unsigned long long* mj) {
            *mj = *card += 1500;
            return card == cards ? 3 : 0;
        })"}});
    const std::string library = folder.path() / "nvml.so";
    CHECK_THROWS_WITH(monitor::open_nvml(library, "GPU-new"),
                      doctest::Contains("cannot be loaded"));
    build_shared_library(folder.path() / "nvml.c", library);
    const auto meter = monitor::open_nvml(library, "GPU-new");
    const double before = meter();
    CHECK(meter() - before == 1.5);
    CHECK_THROWS_WITH(monitor::open_nvml(library, "GPU-old"), doctest::Contains("Not Supported"));
    CHECK_THROWS_WITH(monitor::open_nvml(library, "GPU-none"), doctest::Contains("Not Found"));
}

TEST_CASE("a processor's meter never stands in for a card's") {
    CHECK_THROWS_WITH(monitor::open_meter({.name = "amd", .backend = Backend::hip}, {}),
                      doctest::Contains("cannot be measured on amd: only NVIDIA cards"));
}
