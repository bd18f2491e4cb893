// What an agent asks of its worker.
#pragma once

#include "agent/platform/device_info.hpp"
#include "schema/measurement.hpp"

namespace crosstune::backends {

/// `perturb` follows `prepare` in the same process, and is the last that it does.
enum class Task : std::uint8_t { open, prepare, perturb, verify, compare, sample, repeat, profile };
inline std::vector<std::string> names_of_values(Task /*tag*/) {
    return {"open", "prepare", "perturb", "verify", "compare", "sample", "repeat", "profile"};
}

struct Order {
    Task task = Task::open;

    // open
    std::string manifest;
    Problem problem;
    Backend backend = host_backend;
    std::optional<platform::DeviceInfo> device;
    std::vector<int> cores;
    std::int64_t memory_bytes = 0;
    /// The files that `Runtime::tools` and `support_recipe` gave.
    std::string tools;
    std::string support;

    /// The variant to verify or sample; to prepare, the variant or device kernel that gives the
    /// answer, if one does.
    std::string library;
    /// To open, those that give the data its shapes.
    Settings settings;
    /// Another process has just been sampled on the same device.
    bool device_is_warm = false;
    /// As a program that is linked with -ffast-math does.
    bool flush_denormals = false;
    int count = 0;
    /// To profile.
    std::vector<std::string> metrics;
    /// To prepare: where to write the right answer, if anywhere.
    std::string answer_folder;
};

} // namespace crosstune::backends
