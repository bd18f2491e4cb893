#include "agent/backends/doctor.hpp"

#include <algorithm>

namespace crosstune {
namespace {

struct Remedy {
    Backend backend;
    /// What a reason must say for it to apply.
    const char* symptom;
    const char* advice;
};

/// The first that applies is given.
constexpr std::array remedies{
    Remedy{Backend::openmp, "",
           "install g++, or clang with libomp-dev, or load a compiler's module"},
    Remedy{
        Backend::openmp_target, "",
        "install clang with libomp-dev, or gcc-offload-nvptx, or name a compiler and its offload "
        "flags in the agent's config"},
    Remedy{
        Backend::cuda, "libnvrtc",
        "install the CUDA Toolkit, 12 or later and no newer than the driver, and load its module "
        "or set CUDA_HOME"},
    Remedy{Backend::cuda, "libcuda.so", "use a node with an NVIDIA GPU and its driver"},
    Remedy{Backend::cuda, "",
           "check nvidia-smi, CUDA_VISIBLE_DEVICES, and that the allocation grants a GPU"},
    Remedy{Backend::hip, "lib",
           "install ROCm 5 or later (libamdhip64), and load its module or set ROCM_PATH"},
    Remedy{Backend::hip, "",
           "use a node with an AMD GPU; there, check rocminfo, ROCR_VISIBLE_DEVICES, "
           "HIP_VISIBLE_DEVICES, and that you may open /dev/kfd"},
    Remedy{Backend::opencl, "libOpenCL",
           "install an OpenCL loader (ocl-icd-libopencl1) and a driver, such as pocl-opencl-icd"},
    Remedy{Backend::opencl, "",
           "install the device's OpenCL driver, or pocl-opencl-icd for the processor"},
};

std::string remedy_for(const BackendHealth& health) {
    const std::string reasons = join(health.reasons);
    return std::ranges::find_if(remedies,
                                [&](const Remedy& remedy) {
                                    return remedy.backend == health.backend &&
                                           reasons.find(remedy.symptom) != std::string::npos;
                                })
        ->advice;
}

BackendHealth health_of(Backend backend, const Discovery& found) {
    BackendHealth health{.backend = backend};
    bool has_fortran = false;
    bool has_host_compiler = false;
    for (const LocalPlatform& local : found.platforms) {
        if (local.platform.backend == backend) {
            health.platforms.push_back(local.platform.name);
            has_fortran = has_fortran || !local.host.fortran_path.empty();
            has_host_compiler = has_host_compiler || !local.host.path.empty();
        }
    }
    health.usable = !health.platforms.empty();
    if (found.obstacles.contains(backend)) {
        health.reasons = found.obstacles.at(backend);
    }
    if (!health.usable) {
        health.remedy = remedy_for(health);
    } else if (!has_host_compiler) {
        health.remedy = "install g++ for kernels whose reference runs on the host";
    } else if (backend == Backend::openmp && !has_fortran) {
        health.remedy = "install gfortran for Fortran kernels";
    }
    return health;
}

} // namespace

DoctorReport diagnose(const Discovery& found) {
    DoctorReport report;
    for (const Backend backend :
         {Backend::openmp, Backend::openmp_target, Backend::cuda, Backend::hip, Backend::opencl}) {
        report.backends.push_back(health_of(backend, found));
    }
    return report;
}

} // namespace crosstune
