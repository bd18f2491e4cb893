#pragma once

#include "agent/arrays/device_memory.hpp"
#include "agent/backends/device_code.hpp"

#include <chrono>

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
    /// While counters run, `run` launches nothing of its own, and its times are not to be used.
    virtual void set_counting(bool /*counting*/) {}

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
