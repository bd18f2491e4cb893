#include "agent/profiler/application/launch_device.hpp"

#include "agent/backends/cuda_hip/driver/gpu_api.hpp"
#include "agent/profiler/application/environment.hpp"

#include <dlfcn.h>

#include <chrono>

namespace crosstune::profiler {
namespace {

class Host : public LaunchDevice {
public:
    [[nodiscard]] std::unique_ptr<CounterSource> make_source() const override {
        return make_cpu_source(events_per_pass());
    }

    [[nodiscard]] std::function<void()> shadow(std::span<const region> regions) const override {
        std::vector<std::string> copies;
        try {
            for (const region& part : regions) {
                const auto* first = static_cast<const char*>(part.data);
                copies.emplace_back(first, first + part.bytes);
            }
        } catch (const std::bad_alloc&) {
            throw CountingFailed("out of memory");
        }
        return [regions, copies = std::move(copies)] {
            for (std::size_t i = 0; i < regions.size(); ++i) {
                copies[i].copy(static_cast<char*>(regions[i].data), copies[i].size());
            }
        };
    }
};

class OtherDevice : public LaunchDevice {
public:
    [[nodiscard]] std::unique_ptr<CounterSource> make_source() const override {
        return make_absent_source(Hardware::other,
                                  "on this device, OpenMP target launches are only timed");
    }
};

/// Whether the program's OpenMP runtime runs target regions on the host.
bool has_no_target_device() {
    int (*count)() = SharedLibrary::Symbol{::dlsym(RTLD_DEFAULT, "omp_get_num_devices")};
    return count != nullptr && count() == 0;
}

} // namespace

std::int64_t now_ns() {
    return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

std::optional<double> LaunchDevice::run(const profiled_launch& launch) const {
    const std::int64_t start_ns = now_ns();
    launch.run(launch.work);
    return static_cast<double>(now_ns() - start_ns);
}

std::function<void()> LaunchDevice::shadow(std::span<const region> /*regions*/) const {
    throw CountingFailed("this device's memory is out of reach");
}

const LaunchDevice& device_of(const profiled_launch& launch) {
    // They are never destroyed, so that the program's own destructors can still launch.
    static const LaunchDevice& host = *new Host;
    static const LaunchDevice& other = *new OtherDevice;
    switch (launch.place.on) {
    case launch_place::kind::host: return host;
    case launch_place::kind::target: break;
    default: return *gpu_device(launch.place);
    }
    static const bool falls_back = has_no_target_device();
    // OpenMP's runtimes reach an NVIDIA GPU through a CUDA context of their own.
    static const bool on_nvidia = !falls_back && backends::loaded_driver(Backend::cuda).has_value();
    const LaunchDevice* gpu = on_nvidia ? gpu_device(launch.place) : nullptr;
    return falls_back ? host : gpu != nullptr ? *gpu : other;
}

} // namespace crosstune::profiler
