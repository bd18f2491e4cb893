// The back ends, and all that is known of each outside its folder in agent/backends.
#pragma once

#include "schema/enum_names.hpp"

#include <array>

namespace crosstune::inline schema {

/// `unknown` is for imported results whose file does not say, and stays last.
enum class Backend : std::uint8_t { openmp, openmp_target, cuda, hip, opencl, unknown };

/// Where a variant runs.
enum class Execution : std::uint8_t {
    /// The worker calls a function, which runs on the cores.
    host,
    /// The worker calls a function, whose regions run on a device.
    offload,
    /// The worker launches kernels, which the back end's own compiler built.
    device,
    none,
};

/// The source code that a back end takes. HIP's counts as CUDA's.
enum class Dialect : std::uint8_t { host, cuda, opencl, none };

/// The part of the portable library that runs a portable kernel.
enum class PortableQueue : std::uint8_t { host, target, gpu, none };
inline std::vector<std::string> names_of_values(PortableQueue /*tag*/) {
    return {"host", "target", "gpu", "none"};
}

struct BackendTraits {
    Backend backend;
    std::string_view name;
    Execution execution;
    Dialect dialect;
    PortableQueue queue;
    /// `cpu` or `gpu`; empty if it depends on the platform.
    std::string_view device_class;
};

#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wmissing-field-initializers"
// clang-format off
inline constexpr auto backend_table = std::to_array<BackendTraits>({
    {Backend::openmp,        "openmp",        Execution::host,    Dialect::host,   PortableQueue::host,   "cpu"},
    {Backend::openmp_target, "openmp_target", Execution::offload, Dialect::host,   PortableQueue::target, ""},
    {Backend::cuda,          "cuda",          Execution::device,  Dialect::cuda,   PortableQueue::gpu,    "gpu"},
    {Backend::hip,           "hip",           Execution::device,  Dialect::cuda,   PortableQueue::gpu,    "gpu"},
    {Backend::opencl,        "opencl",        Execution::device,  Dialect::opencl, PortableQueue::none,   ""},
    {Backend::unknown,       "unknown",       Execution::none,    Dialect::none,   PortableQueue::none,   ""},
});
// clang-format on
#pragma GCC diagnostic pop
static_assert(has_row_for_each(backend_table, &BackendTraits::backend, Backend::unknown));

/// The one that a kernel.json describes, and that a platform has unless it says otherwise.
inline constexpr Backend host_backend = Backend::openmp;

constexpr const BackendTraits& traits_of(Backend backend) {
    return backend_table.at(static_cast<std::size_t>(backend));
}
constexpr bool offloads(Backend backend) {
    return traits_of(backend).execution == Execution::offload;
}
constexpr bool launches_kernels(Backend backend) {
    return traits_of(backend).execution == Execution::device;
}
constexpr bool runs_cuda(Backend backend) { return traits_of(backend).dialect == Dialect::cuda; }

/// Without `unknown`, and only those that `wanted` holds for if it is given.
inline std::vector<Backend> all_backends(bool (*wanted)(Backend) = nullptr) {
    std::vector<Backend> backends;
    for (const BackendTraits& row : backend_table) {
        if (row.backend != Backend::unknown && (wanted == nullptr || wanted(row.backend))) {
            backends.push_back(row.backend);
        }
    }
    return backends;
}

inline std::vector<std::string> names_of_values(Backend /*tag*/) { return names_of(backend_table); }

} // namespace crosstune::inline schema
