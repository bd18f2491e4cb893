#include "agent/jobs/executors/executors.hpp"

#include "agent/jobs/executors/resampling.hpp"
#include "agent/platform/node_files.hpp"
#include "agent/platform/nvml.hpp"
#include "agent/platform/software.hpp"
#include "schema/dependencies.hpp"
#include "schema/json/wire.hpp"
#include "tuner/kernel/backends.hpp"
#include "tuner/kernel/instance.hpp"
#include "tuner/kernel/portable/portable_settings.hpp"
#include "tuner/kernel/source_text.hpp"

#include <fmt/core.h>
#include <sys/utsname.h>

#include <algorithm>

namespace crosstune::jobs {
namespace {

/// Fortran's directives are comments to `mentions`, which is only too generous here.
bool has_offload_directive(const package::Package& package) {
    return std::ranges::any_of(package.bundle.files, [&](const auto& file) {
        const std::string text = lower_case(file.second);
        return file.first != package.bundle.manifest &&
               (mentions(text, "target") || mentions(text, "acc"));
    });
}

std::vector<Geometry> geometries_of(const Kernel& kernel, const Problem& problem, Backend backend,
                                    const Settings& settings) {
    std::vector<Geometry> geometries;
    if (kernel.device) {
        for (const Launch& launch : launches_of(kernel.device->stages, kernel, problem, settings)) {
            geometries.push_back(launch.geometry);
        }
    } else if (is_portable(kernel) && runs_cuda(backend)) {
        const launch_settings launch = launch_of(settings);
        if (launch.threads % launch.block_y != 0) {
            throw InputError("block_y does not divide threads");
        }
        geometries.push_back({.block = {launch.threads / launch.block_y, launch.block_y, 1}});
    }
    return geometries;
}

monitor::Gauge gauge_for(const Assignment& assignment) {
    const platform::LocalPlatform& local = assignment.local;
    if (!local.is_discrete()) {
        return monitor::core_gauge(local.cores);
    }
    if (platform::is_nvidia(*local.device)) {
        return monitor::nvidia_gauge(platform::nvml_library, local.device->id,
                                     !assignment.package.kernel.command);
    }
    return [] { return monitor::Disturbance::none; };
}

std::unique_ptr<Executor> bare_executor(const Assignment& assignment) {
    const Kernel& kernel = assignment.package.kernel;
    const Platform& platform = assignment.local.platform;
    if (const auto obstacle = obstacle_on(kernel, platform)) {
        throw Error(*obstacle);
    }
    if (kernel.command) {
        return make_command_executor(assignment);
    }
    if (offloads(platform.backend) && !is_portable(kernel) &&
        !has_offload_directive(assignment.package)) {
        throw Error(
            "the kernel has no OpenMP target or OpenACC directive, so it would run on the host");
    }
    check_memory(kernel, assignment.problem, platform.memory_bytes, assignment.setup.node);
    return make_worker_executor(assignment);
}

} // namespace

std::unique_ptr<Executor> make_executor(const Assignment& assignment) {
    return with_resampling(bare_executor(assignment), gauge_for(assignment), assignment.stop,
                           assignment.package.kernel.least_samples);
}

RunContext context_of(const Assignment& assignment) {
    const platform::LocalPlatform& local = assignment.local;
    utsname system{};
    ::uname(&system);
    RunContext context{{"node", assignment.setup.node},
                       {"system", fmt::format("{} {}", system.sysname, system.release)},
                       {"crosstune", std::string(product_version())},
                       {rules_key, present_rules}};
    if (std::string text = package::verification_of(assignment.package.kernel); !text.empty()) {
        context[verification_key] = std::move(text);
    }
    if (local.device) {
        context["device_uuid"] = local.device->id;
    }
    context.merge(platform::software_of(local));
    if (!is_fortran(assignment.package.kernel)) {
        context.erase(platform::fortran_key);
    }
    if (!local.launcher.empty()) {
        context["launcher"] = join(local.launcher, " ");
    }
    return context;
}

RunContext context_for(const Job& job, Executor& executor) {
    RunContext context = executor.context();
    context.merge(executor.node_files());
    for (const auto& [key, version] : job.dependencies) {
        if (key.starts_with(file_key) && !context.contains(key)) {
            context[key] = platform::content_version(key.substr(file_key.size()));
        }
    }
    return context;
}

std::optional<Measurement> refusal_of(const Kernel& kernel, const Problem& problem,
                                      const platform::LocalPlatform& local,
                                      const Settings& settings) {
    try {
        const double bytes = instantiate(kernel, problem, settings).memory_bytes;
        if (bytes > static_cast<double>(local.platform.memory_bytes)) {
            throw InputError(fmt::format("needs {} of memory", bytes_text(bytes)));
        }
        for (const Geometry& geometry :
             geometries_of(kernel, problem, local.platform.backend, settings)) {
            if (const auto excess = platform::beyond_limits(geometry, local.device->limits)) {
                throw InputError(*excess);
            }
        }
    } catch (const InputError& error) {
        return Measurement{.status = Status::unsupported, .message = error.what()};
    }
    return std::nullopt;
}

} // namespace crosstune::jobs
