// A CUDA or HIP device. All of crosstune's work goes to the default stream, which keeps it in
// order.
#include "agent/backends/cuda_hip/driver/gpu_api.hpp"
#include "agent/backends/cuda_hip/gpu.hpp"
#include "agent/backends/cuda_hip/gpu_texture.hpp"
#include "agent/backends/device.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::backends {
namespace {

/// A launch's values in the form that the API takes, made before the clock starts.
class PackedLaunch {
public:
    PackedLaunch(const GpuApi& api, const DeviceLaunch& launch) : api_(api), launch_(launch) {
        // CUDA takes each value's address, so there any places will do.
        const std::vector<std::int64_t>& stated = launch.function->entry.parameter_offsets;
        std::vector<std::size_t> offsets;
        for (const LaunchValue& value : launch.values) {
            offsets.push_back(stated.empty() ? (bytes_ + 15) / 16 * 16 : stated.at(offsets.size()));
            bytes_ = offsets.back() + value.bytes.size();
        }
        buffer_.resize(bytes_ + 1);
        for (std::size_t i = 0; i < offsets.size(); ++i) {
            std::ranges::copy(launch.values[i].bytes, &buffer_[offsets[i]]);
            parameters_.push_back(&buffer_[offsets[i]]);
        }
    }

    void enqueue() {
        // HIP's documentation allows only the packed form: a pointer, a size, and an end mark.
        const auto mark = [](std::uintptr_t number) {
            return reinterpret_cast<void*>(number); // NOLINT(performance-no-int-to-ptr)
        };
        std::array<void*, 5> packed{mark(1), buffer_.data(), mark(2), &bytes_, mark(3)};
        const auto& [grid, block, shared_bytes] = launch_.geometry;
        const int code = api_.launch(launch_.function->handle.get(), grid[0], grid[1], grid[2],
                                     block[0], block[1], block[2], shared_bytes, nullptr,
                                     api_.is_cuda() ? parameters_.data() : nullptr,
                                     api_.is_cuda() ? nullptr : packed.data());
        if (code != 0) {
            const bool refused = code == GpuApi::invalid_value ||
                                 code == GpuApi::out_of_resources ||
                                 code == GpuApi::invalid_configuration;
            throw VariantFault(refused ? Status::unsupported : Status::crash,
                               "the launch failed: " + api_.explain(code));
        }
    }

private:
    const GpuApi& api_;
    const DeviceLaunch& launch_;
    std::size_t bytes_ = 0;
    std::vector<char> buffer_;
    std::vector<void*> parameters_;
};

class GpuDevice : public Device {
public:
    explicit GpuDevice(const platform::DeviceInfo& wanted) : Device(wanted), api_(wanted.backend) {
        const std::vector<platform::DeviceInfo> visible = api_.devices();
        auto found = std::ranges::find(visible, wanted.id, &platform::DeviceInfo::id);
        // With the others hidden, it has no number to tell it from them.
        if (visible.size() == 1 && wanted.id.starts_with(visible.front().id + "#")) {
            found = visible.begin();
        }
        if (found == visible.end()) {
            throw Error(fmt::format("{} ({}) is no longer visible", wanted.name, wanted.id));
        }
        api_.make_current(static_cast<int>(found - visible.begin()));
        start_ = make_event();
        stop_ = make_event();
    }
    ~GpuDevice() override { unload_tools(); }

    arrays::Buffer allocate(std::size_t bytes) override {
        void* address = nullptr;
        api_.check(api_.allocate(&address, bytes), "allocating memory");
        return {address, api_.release};
    }

    arrays::Buffer part(const arrays::Buffer& whole, std::size_t offset,
                        std::span<std::byte> /*on_host*/) override {
        return {whole, static_cast<std::byte*>(whole.get()) + offset};
    }

    void upload(const arrays::Buffer& to, std::span<const std::byte> from) override {
        api_.check(api_.upload(to.get(), from.data(), from.size()), "copying to the device");
    }

    void download(std::span<std::byte> to, const arrays::Buffer& from) override {
        api_.check(api_.download(to.data(), from.get(), to.size()), "copying from the device");
    }

    void copy(const arrays::Buffer& to, const arrays::Buffer& from, std::size_t bytes) override {
        api_.check(api_.copy(to.get(), from.get(), bytes), "copying on the device");
    }

    Module load(const std::string& image) override {
        void* module = nullptr;
        api_.check(api_.load_module(&module, image.data()), "loading compiled code");
        return {module, api_.unload_module};
    }

    DeviceFunction function(const Module& module, const DeviceEntry& entry) override {
        void* handle = nullptr;
        api_.check(api_.get_function(&handle, module.get(), entry.symbol.c_str()),
                   "finding a function");
        const auto attribute = [&](int which) {
            int value = 0;
            api_.check(api_.function_attribute(&value, which, handle),
                       "reading a function's needs");
            return value;
        };
        return {entry,
                {module, handle},
                attribute(GpuApi::most_threads),
                attribute(GpuApi::static_shared_bytes)};
    }

    void set_constant(const Module& module, const std::string& name,
                      std::span<const std::byte> bytes) override {
        void* address = nullptr;
        std::size_t room = 0;
        const int code = api_.get_global(&address, &room, module.get(), name.c_str());
        if (code == GpuApi::not_found) {
            return;
        }
        api_.check(code, "finding a variable");
        if (room < bytes.size()) {
            throw VariantFault(Status::unsupported,
                               fmt::format("the variable {} has {} bytes, and the argument {}",
                                           name, room, bytes.size()));
        }
        api_.check(api_.upload(address, bytes.data(), bytes.size()), "setting a variable");
    }

    /// The device is kept busy while the launches are queued, so that it then runs them back to
    /// back and the time between the events holds none of the host's.
    Nanoseconds run(const std::vector<DeviceLaunch>& launches, int times) override {
        allow_shared_memory(launches);
        std::vector<PackedLaunch> packed;
        packed.reserve(launches.size());
        for (const DeviceLaunch& launch : launches) {
            packed.emplace_back(api_, launch);
        }
        const std::int64_t count = std::ssize(launches) * times;
        const std::int64_t cycles = delay_factor_ * (60'000 + 8'000 * std::min(count, queue_depth));
        const DeviceLaunch delay{&tool("crosstune_delay"), {}, {launch_value(cycles)}};
        if (!is_alone_) {
            PackedLaunch(api_, delay).enqueue();
        }
        blame_variant(api_.record_event(start_.get(), nullptr));
        for (int done = 0; done < times; ++done) {
            std::ranges::for_each(packed, &PackedLaunch::enqueue);
        }
        blame_variant(api_.record_event(stop_.get(), nullptr));
        const bool started_early = api_.query_event(start_.get()) != GpuApi::not_ready;
        if (count < queue_depth && !is_alone_) {
            delay_factor_ =
                started_early ? std::min(2 * delay_factor_, 64) : std::max(delay_factor_ - 1, 1);
        }
        return time_between_events();
    }

    /// An event does not wait for a non-blocking stream, so each call is waited for.
    Nanoseconds run_from_host(const std::function<void()>& call, int times) override {
        blame_variant(api_.wait_for_all());
        blame_variant(api_.record_event(start_.get(), nullptr));
        for (int done = 0; done < times; ++done) {
            call();
            blame_variant(api_.wait_for_all());
        }
        blame_variant(api_.record_event(stop_.get(), nullptr));
        return time_between_events();
    }

    std::shared_ptr<void> make_texture(const TextureSource& source) override {
        return make_gpu_texture(api_, source);
    }

    void set_alone(bool alone) override { is_alone_ = alone; }

private:
    /// Beyond about this many launches, queueing waits for the device.
    static constexpr std::int64_t queue_depth = 512;

    std::shared_ptr<void> make_event() {
        void* event = nullptr;
        // Without this, HIP writes the caches back at each event, inside the timing. Releases of
        // ROCm that lack the flag refuse it.
        constexpr unsigned no_system_fence = 0x20000000;
        if (api_.is_cuda() || api_.create_event(&event, no_system_fence) != 0) {
            api_.check(api_.create_event(&event, 0), "making an event");
        }
        return {event, api_.destroy_event};
    }

    [[nodiscard]] Nanoseconds time_between_events() const {
        blame_variant(api_.wait_for_event(stop_.get()));
        float time_ms = 0;
        api_.check(api_.elapsed_ms(&time_ms, start_.get(), stop_.get()), "reading the time");
        return Nanoseconds(1e6 * time_ms);
    }

    void blame_variant(int code) const {
        if (code != 0) {
            throw VariantFault(Status::crash, "the device reports: " + api_.explain(code));
        }
    }

    void allow_shared_memory(const std::vector<DeviceLaunch>& launches) const {
        constexpr std::int64_t without_asking = 48 << 10;
        std::map<void*, std::int64_t> wanted;
        for (const auto& [function, geometry, values] : launches) {
            if (function->static_shared_bytes + geometry.shared_bytes > without_asking) {
                std::int64_t& most = wanted[function->handle.get()];
                most = std::max(most, geometry.shared_bytes);
            }
        }
        for (const auto& [function, bytes] : wanted) {
            if (const int code = api_.allow_shared_bytes(function, static_cast<int>(bytes))) {
                throw VariantFault(Status::unsupported,
                                   "too much shared memory: " + api_.explain(code));
            }
        }
    }

    GpuApi api_;
    std::shared_ptr<void> start_;
    std::shared_ptr<void> stop_;
    /// Multiplies the delay. It grows while the host is too slow for it.
    int delay_factor_ = 1;
    bool is_alone_ = false;
};

} // namespace

std::unique_ptr<Device> open_gpu(const platform::DeviceInfo& info) {
    return std::make_unique<GpuDevice>(info);
}

} // namespace crosstune::backends
