#include "agent/backends/doctor.hpp"

#include "agent/backends/runtime.hpp"

namespace crosstune::backends {
namespace {

BackendHealth health_of(Backend backend, const Discovery& found) {
    BackendHealth health{.backend = backend};
    bool has_fortran = false;
    bool has_host_compiler = false;
    for (const platform::LocalPlatform& local : found.platforms) {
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
        health.remedy = runtime_of(backend).remedy(join(health.reasons));
    } else if (!has_host_compiler) {
        health.remedy = "install g++ for kernels whose reference runs on the host";
    } else if (backend == host_backend && !has_fortran) {
        health.remedy = "install gfortran for Fortran kernels";
    }
    return health;
}

} // namespace

DoctorReport diagnose(const Discovery& found) {
    DoctorReport report;
    for (const Backend backend : all_backends()) {
        report.backends.push_back(health_of(backend, found));
    }
    return report;
}

} // namespace crosstune::backends
