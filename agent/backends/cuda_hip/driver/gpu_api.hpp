// CUDA's driver API and HIP's module API as one table, so that no vendor's header is needed to
// build. Functions return 0 for success, and the codes used here are the same in both.
#pragma once

#include "agent/platform/device_info.hpp"
#include "system/shared_library.hpp"

namespace crosstune::backends {

class GpuApi {
    Backend backend_;
    SharedLibrary library_;

public:
    [[nodiscard]] SharedLibrary::Symbol either(const char* cuda, const char* hip) const {
        return library_[is_cuda() ? cuda : hip];
    }

    enum Code : std::uint16_t {
        invalid_value = 1,
        invalid_configuration = 9,
        not_found = 500,
        not_ready = 600,
        out_of_resources = 701
    };
    enum FunctionAttribute : std::uint8_t { most_threads = 0, static_shared_bytes = 1 };

    /// Loads and starts the driver. Throws Error.
    explicit GpuApi(Backend backend);
    GpuApi(Backend backend, const SharedLibrary& driver);

    [[nodiscard]] bool is_cuda() const { return backend_ == Backend::cuda; }
    [[nodiscard]] std::string explain(int code) const;
    /// Throws Error unless the code is 0.
    void check(int code, const char* doing) const;

    /// By ordinal, with no compiler named yet.
    [[nodiscard]] std::vector<platform::DeviceInfo> devices() const;
    [[nodiscard]] int driver_major() const;
    /// For the calling thread.
    void make_current(int ordinal) const;
    /// The calling thread's, if it has one. CUDA only.
    [[nodiscard]] void* current_context() const;
    /// For all the work of the current context.
    void synchronize() const;
    /// The same, but it returns the code.
    [[nodiscard]] int wait_for_all() const;
    /// Whether work on the stream goes into a graph, instead of running.
    [[nodiscard]] bool is_capturing(void* stream) const;
    /// CUDA gives a function more than 48 KiB only when asked.
    [[nodiscard]] int allow_shared_bytes(void* function, int bytes) const;

    // clang-format off
    int (*allocate)(void** address, std::size_t bytes) = either("cuMemAlloc_v2", "hipMalloc");
    int (*release)(void* address) = either("cuMemFree_v2", "hipFree");
    int (*upload)(void* to, const void* from, std::size_t bytes) = either("cuMemcpyHtoD_v2", "hipMemcpyHtoD");
    int (*download)(void* to, void* from, std::size_t bytes) = either("cuMemcpyDtoH_v2", "hipMemcpyDtoH");
    int (*copy)(void* to, void* from, std::size_t bytes) = either("cuMemcpyDtoD_v2", "hipMemcpyDtoD");

    int (*load_module)(void** module, const void* image) = either("cuModuleLoadData", "hipModuleLoadData");
    int (*unload_module)(void* module) = either("cuModuleUnload", "hipModuleUnload");
    int (*get_function)(void** function, void* module, const char* name) = either("cuModuleGetFunction", "hipModuleGetFunction");
    int (*get_global)(void** address, std::size_t* bytes, void* module, const char* name) = either("cuModuleGetGlobal_v2", "hipModuleGetGlobal");
    int (*function_attribute)(int* value, int attribute, void* function) = either("cuFuncGetAttribute", "hipFuncGetAttribute");
    int (*launch)(void* function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                  unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                  void* stream, void** parameters, void** extra) = either("cuLaunchKernel", "hipModuleLaunchKernel");

    int (*create_event)(void** event, unsigned flags) = either("cuEventCreate", "hipEventCreateWithFlags");
    int (*destroy_event)(void* event) = either("cuEventDestroy_v2", "hipEventDestroy");
    int (*record_event)(void* event, void* stream) = either("cuEventRecord", "hipEventRecord");
    int (*query_event)(void* event) = either("cuEventQuery", "hipEventQuery");
    int (*wait_for_event)(void* event) = either("cuEventSynchronize", "hipEventSynchronize");
    int (*elapsed_ms)(float* time, void* start, void* stop) = either("cuEventElapsedTime", "hipEventElapsedTime");
    // clang-format on

private:
    template <class... Arguments>
    void require(const char* cuda, const char* hip, Arguments... arguments) const;
    [[nodiscard]] int driver_version() const;
    [[nodiscard]] int device_at(int ordinal) const;
    [[nodiscard]] int attribute(int device, int cuda, int hip) const;
    [[nodiscard]] platform::DeviceInfo describe(int ordinal) const;
    void identify_nvidia(int device, platform::DeviceInfo& info) const;
    void identify_amd(int ordinal, platform::DeviceInfo& info) const;
};

/// Nothing unless this process has already loaded one.
std::optional<SharedLibrary> loaded_driver(Backend backend);

/// As NVIDIA's tools write it, after `GPU-` or `MIG-`.
std::string uuid_text(const std::array<unsigned char, 16>& bytes);

} // namespace crosstune::backends
