#include "agent/backends/cuda_hip/driver/gpu_api.hpp"
#include "agent/profiler/application/launch_device.hpp"

#include <mutex>

namespace crosstune::profiler {
namespace {

using Handle = std::shared_ptr<void>;

/// One CUDA context, or HIP's devices.
class Gpu : public LaunchDevice {
public:
    explicit Gpu(const backends::GpuApi& api) : api_(api) {}

    [[nodiscard]] std::optional<double> run(const profiled_launch& launch) const override {
        // A target region waits for itself, on a stream that only its runtime knows.
        if (launch.place.on == launch_place::kind::target) {
            return LaunchDevice::run(launch);
        }
        const Handle start = make_event();
        const Handle stop = make_event();
        const bool started =
            start && stop && api_.record_event(start.get(), launch.place.stream) == 0;
        launch.run(launch.work);
        float time_ms = 0;
        if (!started || api_.record_event(stop.get(), launch.place.stream) != 0 ||
            api_.wait_for_event(stop.get()) != 0 ||
            api_.elapsed_ms(&time_ms, start.get(), stop.get()) != 0) {
            return std::nullopt;
        }
        return 1e6 * time_ms;
    }

    [[nodiscard]] std::unique_ptr<CounterSource> make_source() const override {
        return api_.is_cuda() ? make_nvidia_source()
                              : make_absent_source(Hardware::other, "HIP launches are only timed");
    }

    [[nodiscard]] std::function<void()> shadow(std::span<const region> regions) const override {
        std::vector<Handle> copies;
        for (const region& part : regions) {
            copies.push_back(allocate(part.bytes));
        }
        copy(regions, copies, false);
        return [this, regions, copies] { copy(regions, copies, true); };
    }

    [[nodiscard]] bool slowed_by_counting() const override { return true; }

private:
    [[nodiscard]] Handle make_event() const {
        void* event = nullptr;
        return api_.create_event(&event, 0) == 0 ? Handle(event, api_.destroy_event) : nullptr;
    }

    /// Null for no bytes.
    [[nodiscard]] Handle allocate(std::size_t bytes) const {
        void* address = nullptr;
        if (const int code = bytes == 0 ? 0 : api_.allocate(&address, bytes); code != 0) {
            throw CountingFailed(api_.explain(code));
        }
        return bytes == 0 ? nullptr : Handle(address, api_.release);
    }

    /// The copies are on the default stream, for which a launch's stream need not wait.
    void copy(std::span<const region> regions, const std::vector<Handle>& copies, bool back) const {
        try {
            api_.synchronize();
            for (std::size_t i = 0; i < regions.size(); ++i) {
                void* const kept = copies[i].get();
                const auto [data, bytes] = regions[i];
                if (kept != nullptr) {
                    api_.check(api_.copy(back ? data : kept, back ? kept : data, bytes),
                               "copying what a launch writes");
                }
            }
            api_.synchronize();
        } catch (const Error& error) {
            throw CountingFailed(error.what());
        }
    }

    const backends::GpuApi& api_;
};

struct Known {
    std::mutex mutex;
    std::map<Backend, backends::GpuApi> drivers;
    /// By context.
    std::map<std::pair<Backend, void*>, Gpu> gpus;
};

} // namespace

const LaunchDevice* gpu_device(const launch_place& place) {
    static Known& known = *new Known;
    const std::scoped_lock lock(known.mutex);
    const Backend backend = place.on == launch_place::kind::hip ? Backend::hip : Backend::cuda;
    if (!known.drivers.contains(backend)) {
        // A stream means something only to the release that made it.
        const auto driver = backends::loaded_driver(backend);
        known.drivers.emplace(backend, driver ? backends::GpuApi(backend, *driver)
                                              : backends::GpuApi(backend));
    }
    const backends::GpuApi& api = known.drivers.at(backend);
    if (api.is_cuda() && api.current_context() == nullptr) {
        if (place.on == launch_place::kind::target) {
            return nullptr;
        }
        // CUDA's runtime would do the same at the launch.
        api.make_current(0);
    }
    if (api.is_capturing(place.stream)) {
        throw Error("its stream is being captured into a graph");
    }
    void* const context = api.is_cuda() ? api.current_context() : nullptr;
    return &known.gpus.try_emplace({backend, context}, api).first->second;
}

} // namespace crosstune::profiler
