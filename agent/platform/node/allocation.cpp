#include "agent/platform/node/allocation.hpp"

#include "system/processes/environment.hpp"
#include "system/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>

namespace crosstune::platform {
namespace {

constexpr std::array visibility_variables{"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES",
                                          "HIP_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"};

bool in_allocation(const Environment& environment) {
    return !variable(environment, "SLURM_JOB_ID").empty();
}

/// 0 if it is not set, or is no count.
std::int64_t count_in(const Environment& environment, const char* name) {
    return std::clamp<std::int64_t>(parse_integer(variable(environment, name)).value_or(0), 0,
                                    INT32_MAX);
}

/// Where a site only counts its GPUs (`Flags=CountOnly`), Slurm sets no variable for them.
/// The job's record still has them, as `TresPerNode=gres:gpu:2` or `gres/gpu:a100=2`.
std::int64_t gpus_in_job_record(const Environment& environment) {
    static std::mutex mutex;
    static std::map<std::string, std::int64_t> by_job;
    const std::string job = variable(environment, "SLURM_JOB_ID");
    const auto scontrol = find_program("scontrol", environment);
    const std::scoped_lock lock(mutex);
    if (!scontrol || !parse_integer(job) || by_job.contains(job)) {
        return by_job[job];
    }
    const Finished shown = run_command(
        {.arguments = {*scontrol, "--oneliner", "show", "job", job}, .environment = environment},
        Seconds(20));
    std::int64_t& count = by_job[job];
    for (const std::string& word : split(trim(shown.output), ' ')) {
        if (!word.starts_with("TresPer")) {
            continue;
        }
        for (const std::string& item : split(word.substr(word.find('=') + 1), ',')) {
            std::string parts = item;
            std::ranges::replace_if(parts, [](char c) { return c == '/' || c == '='; }, ':');
            if (const auto names = split(parts, ':'); contains(names, "gpu")) {
                count = std::max(count, parse_integer(names.back()).value_or(1));
            }
        }
    }
    return count;
}

/// Nothing where Slurm has no say. The visibility variables prove no grant, since a job inherits
/// them from the shell that submitted it. A launcher such as srun asks for devices itself.
std::optional<std::int64_t> granted_gpus(const LocalPlatform& local) {
    if (!in_allocation(local.environment) || !local.launcher.empty()) {
        return std::nullopt;
    }
    std::int64_t count = std::max(count_in(local.environment, "SLURM_GPUS_ON_NODE"),
                                  count_in(local.environment, "SLURM_SHARDS_ON_NODE"));
    for (const char* name : {"SLURM_STEP_GPUS", "SLURM_JOB_GPUS"}) {
        if (const std::string list = variable(local.environment, name); !list.empty()) {
            count = std::max<std::int64_t>(count, std::ssize(split(list, ',')));
        }
    }
    return count > 0 ? count : gpus_in_job_record(local.environment);
}

} // namespace

void keep_to_allocation(Node& node, const Environment& environment) {
    if (!in_allocation(environment)) {
        return;
    }
    const std::int64_t cpus = count_in(environment, "SLURM_CPUS_ON_NODE");
    if (cpus > 0 && cpus < std::ssize(node.cores)) {
        node.cores.resize(cpus);
    }
    std::int64_t mib = count_in(environment, "SLURM_MEM_PER_NODE");
    mib = mib > 0 ? mib : cpus * count_in(environment, "SLURM_MEM_PER_CPU");
    if (mib > 0 && mib <= node.memory_bytes >> 20) {
        node.memory_bytes = mib << 20;
    }
}

void hide_gpus_not_granted(LocalPlatform& local) {
    if (granted_gpus(local) == 0) {
        // Some runtimes take an empty list for none given, but all stop at an invalid number.
        for (const char* name : visibility_variables) {
            local.environment[name] = "-1";
        }
    }
}

void drop_gpus_not_granted(DeviceList& list, const LocalPlatform& local) {
    const auto granted = granted_gpus(local);
    if (!granted) {
        return;
    }
    const std::int64_t visible = std::ranges::count(list.devices, false, &DeviceInfo::is_cpu);
    const bool are_named = std::ranges::any_of(visibility_variables, [&](const char* name) {
        return !variable(local.environment, name).empty();
    });
    if (*granted > 0 && (visible <= *granted || are_named)) {
        return;
    }
    std::erase_if(list.devices, [](const DeviceInfo& device) { return !device.is_cpu; });
    list.obstacle = *granted == 0
                        ? "the Slurm allocation has no GPU; ask for one with --gres=gpu:1"
                        : fmt::format("the Slurm allocation has {} of {} visible GPUs, and neither "
                                      "CUDA_VISIBLE_DEVICES nor ROCR_VISIBLE_DEVICES says which",
                                      *granted, visible);
}

} // namespace crosstune::platform
