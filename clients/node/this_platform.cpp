#include "clients/node/this_platform.hpp"

#include "agent/backends/cuda_hip/driver/gpu_api.hpp"
#include "agent/platform/node/node.hpp"
#include "tuner/kernel/backends.hpp"

#include <dlfcn.h>

#include <algorithm>

namespace crosstune::node {
namespace {

/// An OpenMP runtime that binds threads pins the first before `main`, which hides the other cores.
int cores_granted(const platform::Node& node) {
    const auto function = [](const char* name) {
        return reinterpret_cast<int (*)()>(::dlsym(RTLD_DEFAULT, name));
    };
    const auto binding = function("omp_get_proc_bind");
    const auto processors = function("omp_get_num_procs");
    return binding != nullptr && processors != nullptr && binding() != 0
               ? processors()
               : static_cast<int>(node.cores.size());
}

lookup::Question on_host(Backend backend) {
    const platform::Node node = platform::inspect_node();
    return {PlatformDescription{
        .backend = backend, .device = node.processor, .cores = cores_granted(node)}};
}

/// The first that is visible.
std::optional<lookup::Question> on_gpu(Backend backend) {
    std::vector<platform::DeviceInfo> devices;
    try {
        devices = backends::GpuApi(backend).devices();
    } catch (const Error&) {
        return std::nullopt;
    }
    if (devices.empty()) {
        return std::nullopt;
    }
    const platform::DeviceInfo& gpu = devices.front();
    lookup::Question question{
        PlatformDescription{.backend = backend, .device = gpu.name, .cores = gpu.units}};
    question.limits = {{"threads", gpu.limits.threads}, {"shared_bytes", gpu.limits.shared_bytes}};
    for (std::size_t d = 0; d < 3; ++d) {
        question.limits[std::string("block_") + "xyz"[d]] = gpu.limits.block[d];
        question.limits[std::string("grid_") + "xyz"[d]] = gpu.limits.grid[d];
    }
    return question;
}

} // namespace

std::vector<Backend> likely_backends(const lookup::SettingsIndex& index) {
    if (!index.spaces().empty()) {
        return index.spaces().front().backends();
    }
    // Imported results rarely say what they ran on.
    std::vector<Backend> backends = all_backends(runs_cuda);
    backends.push_back(host_backend);
    return backends;
}

bool chooses_own_device(Backend backend) {
    return launches_kernels(backend) && !runs_cuda(backend);
}

bool ThisPlatform::set_compiler(const std::string& family, int major) {
    if (!compiler_.empty()) {
        return false;
    }
    compiler_ = family;
    compiler_major_ = major;
    return true;
}

const std::optional<lookup::Question>& ThisPlatform::seen_on(Backend backend) {
    if (offloads(backend) && !seen_.contains(backend)) {
        // As for an agent, the device is a processor only where there is no GPU.
        std::optional<lookup::Question> gpu;
        for (const Backend vendor : all_backends(runs_cuda)) {
            gpu = gpu ? gpu : on_gpu(vendor);
        }
        if (gpu) {
            gpu->platform.backend = backend;
            seen_[backend] = gpu;
        }
    }
    if (!seen_.contains(backend)) {
        seen_[backend] = runs_cuda(backend)            ? on_gpu(backend)
                         : chooses_own_device(backend) ? std::nullopt
                                                       : std::optional(on_host(backend));
    }
    return seen_[backend];
}

lookup::Question ThisPlatform::question_for(std::vector<Backend> backends, const Config& config) {
    lookup::Question question{PlatformDescription{
        .name = config.platform, .backend = config.backend.value_or(Backend::unknown)}};
    if (config.platform.empty()) {
        backends = config.backend ? std::vector{*config.backend} : backends;
        const auto found = std::ranges::find_if(
            backends, [this](Backend backend) { return seen_on(backend).has_value(); });
        question = found != backends.end()
                       ? *seen_on(*found)
                       : lookup::Question{PlatformDescription{
                             .name = "unseen " + to_text(backends.front()) + " device",
                             .backend = backends.front()}};
        if (found != backends.end() && !runs_cuda(*found)) {
            question.platform.compiler = compiler_;
            question.platform.compiler_major = compiler_major_;
        }
    }
    for (const auto& [resource, most] : config.limits) {
        question.limits[resource] = most;
    }
    return question;
}

} // namespace crosstune::node
