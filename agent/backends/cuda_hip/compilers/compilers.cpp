#include "agent/backends/cuda_hip/compilers/compilers.hpp"

#include "agent/backends/cuda_hip/gpu.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::backends {

DeviceCode compile_for_gpu(const CompileRequest& request) {
    return request.program.empty() ? compile_at_run_time(request) : compile_with_vendor(request);
}

TargetedFlags for_architecture(const std::vector<std::string>& flags, const std::string& device) {
    constexpr std::array options{"-arch",          "--gpu-architecture", "-code",
                                 "--gpu-code",     "-gencode",           "--generate-code",
                                 "--offload-arch", "--amdgpu-target"};
    TargetedFlags targeted{.architecture = device};
    for (std::size_t i = 0; i < flags.size(); ++i) {
        const std::string& flag = flags[i];
        if (!contains(options, flag.substr(0, flag.find_first_of("= ")))) {
            targeted.flags.push_back(flag);
            continue;
        }
        const std::string& value =
            contains(options, flag) && i + 1 < flags.size() ? flags[++i] : flag;
        for (const char* variety : {"f", "a"}) {
            if (device.starts_with("sm_") &&
                value.find(device.substr(2) + variety) != std::string::npos) {
                targeted.architecture = device + variety;
            }
        }
    }
    return targeted;
}

void name_entries(DeviceCode& code, const std::vector<std::string>& names,
                  const std::vector<std::string>& symbols) {
    for (std::size_t i = 0; i < names.size(); ++i) {
        const auto found = std::ranges::find(code.entries, symbols[i], &DeviceEntry::symbol);
        if (found == code.entries.end()) {
            throw CompileFailure(fmt::format("error: {} is no __global__ function", names[i]));
        }
        // It is copied, since two spellings can name one function.
        DeviceEntry named = *found;
        named.name = names[i];
        code.entries.push_back(std::move(named));
    }
    std::erase_if(code.entries, [](const DeviceEntry& entry) {
        return entry.name.empty() && !entry.symbol.starts_with("_ZN9crosstune6detail10run_launch");
    });
}

} // namespace crosstune::backends
