// A kernel that NVRTC compiles, and that is launched through the driver's cuLaunchKernel.
#include "agent/preload/capture/capture.hpp"
#include "agent/preload/loaded_code.hpp"

#include <algorithm>
#include <cstring>
#include <list>
#include <map>

namespace crosstune::preload {
namespace {

struct NvrtcProgram {
    void* handle;
    std::string source;
    std::map<std::string, std::string> headers;
    std::string options;
    /// What the program asked for, by the name that the compiler gave it.
    std::map<std::string, std::string> expressions;
};

/// The latest first. A handle may be used again once its program is destroyed.
auto& nvrtc_programs = *new std::list<NvrtcProgram>;

struct NvrtcFunction {
    std::string name;
    const NvrtcProgram* program = nullptr;
};
auto& nvrtc_functions = *new std::map<void*, NvrtcFunction>;

NvrtcProgram* program_with(void* handle) {
    const auto found = std::ranges::find(nvrtc_programs, handle, &NvrtcProgram::handle);
    return found == nvrtc_programs.end() ? nullptr : &*found;
}

/// As the source has it, without its namespaces and template arguments.
std::string own_name(std::string name) {
    if (name.starts_with("_Z")) {
        std::string last;
        for (std::size_t at = name.find_first_of("123456789");
             at < name.size() && name[at] >= '1' && name[at] <= '9';) {
            std::size_t digits = 0;
            const std::size_t length = std::stoul(name.substr(at), &digits);
            last = name.substr(at + digits, length);
            at = name[2] == 'N' ? at + digits + length : name.size();
        }
        return last;
    }
    name = name.substr(0, name.find('<'));
    return name.substr(name.find_last_of(":&") + 1);
}

void add_arguments(CapturedLaunch& captured, void* function, void** values, const void* caller) {
    static constinit RuntimeFunction<int(void*, std::size_t, std::size_t*, std::size_t*)> parameter(
        "cuFuncGetParamInfo");
    static constinit RuntimeFunction<int(std::uintptr_t*, std::size_t*, std::uintptr_t)> allocation(
        "cuMemGetAddressRange_v2");
    static constinit RuntimeFunction<int(void*, std::uintptr_t, std::size_t)> copy(
        "cuMemcpyDtoH_v2");
    if (parameter.from(caller) == nullptr || values == nullptr) {
        captured.fault = values == nullptr
                             ? "its arguments are passed as one block"
                             : "it takes a driver for CUDA 12.4 or later to tell its arguments";
        return;
    }
    std::size_t offset = 0;
    std::size_t size = 0;
    for (std::size_t i = 0; parameter.from(caller)(function, i, &offset, &size) == 0; ++i) {
        CapturedArgument& own =
            captured.arguments.emplace_back(std::string(static_cast<char*>(values[i]), size));
        std::uintptr_t address = 0;
        std::uintptr_t start = 0;
        std::size_t bytes = 0;
        std::memcpy(&address, values[i], size == sizeof(address) ? size : 0);
        if (address != 0 && allocation.from(caller)(&start, &bytes, address) == 0) {
            std::memcpy(static_cast<void*>(&own.array), &address, sizeof(address));
            own.read = [=] {
                std::string content(start + bytes - address, '\0');
                return copy.from(caller)(content.data(), address, content.size()) == 0 ? content
                                                                                       : "";
            };
        }
    }
}

} // namespace

CROSSTUNE_STAND_IN int nvrtcCreateProgram(void** handle, const char* source, const char* name,
                                          int count, const char* const* headers,
                                          const char* const* header_names) {
    CROSSTUNE_REAL(nvrtcCreateProgram);
    const int status =
        real.from(CROSSTUNE_CALLER)(handle, source, name, count, headers, header_names);
    const std::scoped_lock lock(capture_mutex);
    if (status == 0) {
        NvrtcProgram& program = nvrtc_programs.emplace_front(*handle, source);
        for (int i = 0; i < count; ++i) {
            program.headers[header_names[i]] = headers[i];
        }
    }
    return status;
}

CROSSTUNE_STAND_IN int nvrtcCompileProgram(void* handle, int count, const char* const* options) {
    CROSSTUNE_REAL(nvrtcCompileProgram);
    const std::scoped_lock lock(capture_mutex);
    NvrtcProgram* program = program_with(handle);
    for (int i = 0; program != nullptr && i < count; ++i) {
        program->options += options[i] + std::string("\n");
    }
    return real.from(CROSSTUNE_CALLER)(handle, count, options);
}

CROSSTUNE_STAND_IN int nvrtcGetLoweredName(void* handle, const char* expression,
                                           const char** lowered) {
    CROSSTUNE_REAL(nvrtcGetLoweredName);
    const int status = real.from(CROSSTUNE_CALLER)(handle, expression, lowered);
    const std::scoped_lock lock(capture_mutex);
    if (NvrtcProgram* program = program_with(handle); program != nullptr && status == 0) {
        program->expressions[*lowered] = expression + (*expression == '&' ? 1 : 0);
    }
    return status;
}

CROSSTUNE_STAND_IN int cuModuleGetFunction(void** function, void* module, const char* name) {
    CROSSTUNE_REAL(cuModuleGetFunction);
    const int status = real.from(CROSSTUNE_CALLER)(function, module, name);
    const std::scoped_lock lock(capture_mutex);
    auto found = std::ranges::find_if(
        nvrtc_programs, [&](const NvrtcProgram& one) { return one.expressions.contains(name); });
    const std::string entry =
        found != nvrtc_programs.end() ? found->expressions.at(name) : own_name(name);
    if (found == nvrtc_programs.end()) {
        found = std::ranges::find_if(nvrtc_programs, [&](const NvrtcProgram& one) {
            return one.source.find(entry) != std::string::npos;
        });
    }
    if (status == 0) {
        nvrtc_functions[*function] = {entry, found == nvrtc_programs.end() ? nullptr : &*found};
    }
    return status;
}

CROSSTUNE_STAND_IN int cuLaunchKernel(void* function, unsigned blocks_x, unsigned blocks_y,
                                      unsigned blocks_z, unsigned x, unsigned y, unsigned z,
                                      unsigned shared, void* stream, void** values, void** extra) {
    CROSSTUNE_REAL(cuLaunchKernel);
    static constinit RuntimeFunction<int()> synchronise("cuCtxSynchronize");
    const void* caller = CROSSTUNE_CALLER;
    const auto launch = [&] {
        return real.from(caller)(function, blocks_x, blocks_y, blocks_z, x, y, z, shared, stream,
                                 values, extra);
    };
    const std::scoped_lock lock(capture_mutex);
    const NvrtcFunction& known = nvrtc_functions[function];
    if (known.name != wanted_kernel() && own_name(known.name) != wanted_kernel()) {
        note_other_kernel(known.name);
        return launch();
    }
    CapturedLaunch captured{
        .global = {std::size_t{blocks_x} * x, std::size_t{blocks_y} * y, std::size_t{blocks_z} * z},
        .local = {x, y, z},
        .axes = blocks_z * z > 1   ? 3U
                : blocks_y * y > 1 ? 2U
                                   : 1U,
        .run = [&] { return launch() == 0 && synchronise.from(caller)() == 0; }};
    if (known.program == nullptr) {
        captured.fault = "NVRTC did not compile it in this process, so its source is not known";
    } else {
        captured.facts = {{"language", "cuda"},
                          {"entry", known.name},
                          {"source", known.program->source},
                          {"options", known.program->options},
                          {"shared", std::to_string(shared)}};
        for (auto [name, text] : std::vector<std::pair<std::string, std::string>>(
                 known.program->headers.begin(), known.program->headers.end())) {
            std::ranges::replace(name, '/', '|');
            captured.facts.emplace_back("header-" + name, text);
        }
        add_arguments(captured, function, values, caller);
    }
    synchronise.from(caller)();
    write_capture(captured);
}

} // namespace crosstune::preload
