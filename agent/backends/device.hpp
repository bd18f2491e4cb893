#pragma once

#include "agent/arrays/device_memory.hpp"
#include "agent/backends/device_code.hpp"

#include <chrono>
#include <functional>

namespace crosstune::backends {

using Nanoseconds = std::chrono::duration<double, std::nano>;

/// Ends a variant, inside the worker. After a crash the device may be unusable in this process.
struct VariantFault : std::runtime_error {
    VariantFault(Status verdict, const std::string& message)
        : std::runtime_error(message), status(verdict) {}
    Status status;
};

using Module = std::shared_ptr<void>;

struct DeviceFunction {
    DeviceEntry entry;
    std::shared_ptr<void> handle;
    /// As its registers and launch bounds allow.
    std::int64_t most_threads = 0;
    std::int64_t static_shared_bytes = 0;
};

/// The bytes of one argument, or with none, the size of an OpenCL local array.
struct LaunchValue {
    std::string bytes;
    std::int64_t local_bytes = 0;
};

template <class T>
LaunchValue launch_value(const T& value) {
    return {{reinterpret_cast<const char*>(&value), sizeof(T)}}; // NOLINT(*-sizeof-expression)
}

struct DeviceLaunch {
    const DeviceFunction* function = nullptr;
    Geometry geometry;
    std::vector<LaunchValue> values;
};

/// An array that a kernel samples.
struct TextureSource {
    ElementType type = ElementType::f32;
    std::size_t lanes = 1;
    /// Width first.
    std::vector<std::size_t> extents;
    std::optional<Sampler> sampler;
    /// Both hold its elements.
    std::span<const std::byte> on_host;
    void* on_device = nullptr;
};

/// An open CUDA, HIP or OpenCL device. It must outlive its buffers, modules and functions.
class Device : public arrays::DeviceMemory {
public:
    explicit Device(platform::DeviceInfo info) : info_(std::move(info)) {}

    [[nodiscard]] const platform::DeviceInfo& info() const { return info_; }

    virtual Module load(const std::string& image) = 0;
    virtual DeviceFunction function(const Module& module, const DeviceEntry& entry) = 0;
    /// Does nothing if the module has no such variable.
    virtual void set_constant(const Module& module, const std::string& name,
                              std::span<const std::byte> bytes) = 0;
    /// Runs the launches in order, `times` over, and waits. The time is the device's own.
    /// Throws VariantFault.
    virtual Nanoseconds run(const std::vector<DeviceLaunch>& launches, int times) = 0;
    /// Calls a host function that gives the device work, on any stream. The time runs from the
    /// first call until the device is idle after the last.
    virtual Nanoseconds run_from_host(const std::function<void()>& call, int times) = 0;
    /// Its address is the value that a kernel is passed. Throws VariantFault.
    virtual std::shared_ptr<void> make_texture(const TextureSource& source) = 0;
    /// While it is set, `run` launches nothing of its own, and its times are not to be used.
    virtual void set_alone(bool /*alone*/) {}

    /// Comes before `run`, `fingerprint` and `flush_cache`.
    void load_tools(const DeviceCode& code);
    std::uint64_t fingerprint(const arrays::Buffer& buffer, std::size_t bytes) override;

protected:
    [[nodiscard]] const DeviceFunction& tool(const std::string& name) const;
    /// For a destructor, while the device is still open.
    void unload_tools();

private:
    platform::DeviceInfo info_;
    std::map<std::string, DeviceFunction> tools_;
    Geometry hashing_;
    /// A partial hash from each thread.
    std::vector<std::uint64_t> hashes_;
    arrays::Buffer hashes_on_device_;
};

} // namespace crosstune::backends
