#include "agent/preload/this_process.hpp"

#include "agent/preload/loaded_code.hpp"
#include "system/errors.hpp"

#include <fcntl.h>
#include <glob.h>
#include <sys/auxv.h>
#include <unistd.h>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>

namespace crosstune::preload {
namespace {

/// /proc/cpuinfo takes milliseconds on a large node.
std::string processor_model() {
#if defined(__x86_64__)
    std::array<unsigned, 13> words{};
    for (std::size_t part = 0; part < 3; ++part) {
        unsigned* own = &words[4 * part];
        __cpuid(0x80000002 + part, own[0], own[1], own[2], own[3]);
    }
    return reinterpret_cast<const char*>(words.data());
#else
    return file_text("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1").substr(0, 18) +
           " " + std::to_string(::getauxval(AT_HWCAP));
#endif
}

std::string hardware() {
    std::string text = processor_model();
    for (const char* pattern :
         {"/sys/bus/pci/drivers/nvidia/0*/device", "/sys/bus/pci/drivers/amdgpu/0*/device"}) {
        if (glob_t found{}; ::glob(pattern, 0, nullptr, &found) == 0) {
            text += " with " + file_text(found.gl_pathv[0]).substr(0, 6);
            ::globfree(&found);
        }
    }
    return text;
}

std::string program_name() {
    const std::string path = Module{.name = ""}.path();
    return path.substr(path.rfind('/') + 1);
}

/// -1 if the whole text is not a number.
std::int64_t number_in(std::string_view text) {
    std::int64_t number = -1;
    return std::from_chars(text.begin(), text.end(), number).ptr == text.end() ? number : -1;
}

std::string plans_file() {
    if (std::string file = variable(launches_variable); !file.empty()) {
        return file;
    }
    if (const std::string database = variable("CROSSTUNE_DB"); !database.empty()) {
        return database + launches_ending;
    }
    const std::string data = variable("XDG_DATA_HOME");
    return (data.empty() ? variable("HOME") + "/.local/share" : data) + "/crosstune/crosstune.db" +
           launches_ending;
}

/// In doublings.
double distance_between(const ProcessDescription& a, const ProcessDescription& b) {
    const auto apart = [](std::int64_t x, std::int64_t y) {
        return std::abs(std::log2(static_cast<double>(x + 1) / static_cast<double>(y + 1)));
    };
    double distance =
        100 * apart(a.ranks, b.ranks) + (a.numbers.size() == b.numbers.size() ? 0 : 50);
    for (std::size_t i = 0; i < std::min(a.numbers.size(), b.numbers.size()); ++i) {
        distance += apart(a.numbers[i], b.numbers[i]);
    }
    return distance;
}

} // namespace

std::string variable(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
}

std::string file_text(const std::string& path) {
    std::string text;
    const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    std::array<char, 16384> buffer{};
    constexpr std::size_t most_bytes = std::size_t{64} << 20;
    for (ssize_t size = 0; file >= 0 && text.size() < most_bytes &&
                           (size = ::read(file, buffer.data(), buffer.size())) > 0;) {
        text.append(buffer.data(), size);
    }
    if (file >= 0) {
        ::close(file);
    }
    return text;
}

ProcessDescription describe_process() {
    ProcessDescription process{.hardware = hardware(), .program = program_name()};
    const std::string line = file_text("/proc/self/cmdline");
    for (std::size_t at = line.find('\0') + 1; at > 0 && at < line.size();
         at = line.find('\0', at) + 1) {
        const std::string_view word(&line[at]);
        if (const std::int64_t number = number_in(word.substr(word.find('=') + 1)); number >= 0) {
            process.numbers.push_back(number);
        }
    }
    for (const char* name : {"SLURM_STEP_NUM_TASKS", "PMI_SIZE", "OMPI_COMM_WORLD_SIZE"}) {
        const std::int64_t ranks = number_in(variable(name));
        process.ranks = ranks > 0 ? ranks : process.ranks;
    }
    return process;
}

std::vector<PlanForProcess> plans_for_process() {
    const std::string file = plans_file();
    const std::string text = file_text(file);
    std::vector<ProcessPlan> plans;
    try {
        plans = text.empty() ? plans : parse_plans(text);
    } catch (const InputError& error) {
        throw InputError(file + ": " + error.what());
    }
    std::erase_if(plans, [program = program_name()](const ProcessPlan& plan) {
        return !plan.process.hardware.empty() && plan.process.program != program;
    });
    if (plans.empty()) {
        return {};
    }
    const ProcessDescription here = describe_process();
    const std::string platform = variable("CROSSTUNE_PLATFORM");
    // Of equals, the one that comes first in the file is the latest.
    std::multimap<double, ProcessPlan*> nearest;
    for (ProcessPlan& plan : plans) {
        const ProcessDescription& tuned = plan.process;
        if (tuned.hardware.empty() ||
            (platform.empty() || tuned.platform.empty() ? tuned.hardware == here.hardware
                                                        : tuned.platform == platform)) {
            nearest.emplace(distance_between(tuned, here), &plan);
        }
    }
    std::vector<PlanForProcess> found;
    for (const auto& [distance, plan] : nearest) {
        found.push_back({std::move(*plan), distance == 0});
    }
    return found;
}

} // namespace crosstune::preload
