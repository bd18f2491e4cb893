#include "agent/monitor/energy_meter.hpp"
#include "agent/platform/nvml.hpp"

namespace crosstune::monitor {
namespace {

class NvmlMeter : public EnergyMeter {
public:
    NvmlMeter(const std::string& library, const std::string& uuid) : card_(library, uuid) {
        // Cards before Volta have no such counter.
        static_cast<void>(read());
    }

    double joules() override { return read(); }

private:
    [[nodiscard]] double read() const {
        unsigned long long millijoules = 0;
        card_.ask("nvmlDeviceGetTotalEnergyConsumption", &millijoules);
        return static_cast<double>(millijoules) / 1e3;
    }

    platform::Nvml card_;
};

} // namespace

std::unique_ptr<EnergyMeter> open_nvml(const std::string& library, const std::string& uuid) {
    return std::make_unique<NvmlMeter>(library, uuid);
}

} // namespace crosstune::monitor
