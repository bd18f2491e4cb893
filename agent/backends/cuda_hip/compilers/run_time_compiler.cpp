// NVRTC and hipRTC, whose functions differ only in their prefix.
#include "agent/backends/cuda_hip/compilers/code_reports.hpp"
#include "agent/backends/cuda_hip/compilers/compilers.hpp"
#include "agent/backends/cuda_hip/gpu.hpp"
#include "system/shared_library.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>

namespace crosstune::backends {
namespace {

namespace fs = std::filesystem;

SharedLibrary load_compiler(Backend backend, int newest) {
    if (backend == Backend::hip) {
        // Before ROCm 5.3 it was part of the runtime.
        return SharedLibrary({"libhiprtc.so.7", "libhiprtc.so.6", "libhiprtc.so.5", "libhiprtc.so",
                              "libamdhip64.so.5"},
                             {rocm_folder()});
    }
    std::vector<std::string> names;
    for (int major = newest > 0 ? std::max(newest, 12) : 14; major >= 12; --major) {
        names.push_back(fmt::format("libnvrtc.so.{}", major));
    }
    return SharedLibrary(names, {cuda_folder()});
}

class GpuCompiler {
public:
    GpuCompiler(Backend backend, int newest)
        : is_cuda_(backend == Backend::cuda), library_(load_compiler(backend, newest)) {
        if (is_cuda_) {
            // NVRTC asks the loader for this by name, which finds it only if it is on the path or
            // loaded.
            const auto [major, minor] = version();
            const SharedLibrary builtins({fmt::format("libnvrtc-builtins.so.{}.{}", major, minor)},
                                         {path().parent_path(), cuda_folder()});
        }
    }

    /// Every function returns 0 for success. The arguments' types make the prototype.
    template <class... Arguments>
    int call(const std::string& name, Arguments... arguments) const {
        int (*function)(Arguments...) = library_[(is_cuda_ ? "nvrtc" : "hiprtc") + name];
        return function(arguments...);
    }

    template <class... Arguments>
    void require(const std::string& name, Arguments... arguments) const {
        if (const int code = call(name, arguments...); code != 0) {
            throw Error(fmt::format("{}: {} failed with code {}", path().string(), name, code));
        }
    }

    [[nodiscard]] std::pair<int, int> version() const {
        std::pair<int, int> numbers;
        require("Version", &numbers.first, &numbers.second);
        return numbers;
    }

    [[nodiscard]] fs::path path() const { return fs::weakly_canonical(library_.path()); }

    [[nodiscard]] std::string output(void* program, const std::string& what) const {
        std::size_t size = 0;
        require("Get" + what + "Size", program, &size);
        std::string bytes(size, '\0');
        if (size > 0) {
            require("Get" + what, program, bytes.data());
        }
        return bytes;
    }

    [[nodiscard]] std::vector<std::string> options_for(const CompileRequest& request) const {
        auto [options, architecture] = for_architecture(request.flags, request.device.architecture);
        options.push_back("-I" + request.headers + "/standard");
        const std::string last = "-I" + request.headers + "/last";
        if (!is_cuda_) {
            options.insert(options.end(), {last, "--offload-arch=" + architecture});
            return options;
        }
        options.insert(options.end(), {"--gpu-architecture=" + architecture, "--ptxas-options=-v",
                                       "-default-device"});
        // What comes from its cache has no report of resources.
        if (version() >= std::pair{12, 9}) {
            options.emplace_back("--no-cache");
        }
        for (const char* headers : {"../include", "../include/cccl"}) {
            options.push_back("-I" + (path().parent_path() / headers).lexically_normal().string());
        }
        options.push_back(last);
        return options;
    }

private:
    bool is_cuda_;
    SharedLibrary library_;
};

} // namespace

void describe_gpu_compiler(platform::DeviceInfo& device, int newest) {
    const GpuCompiler compiler(device.backend, newest);
    // hipRTC's own version number does not follow the releases.
    if (device.backend == Backend::cuda) {
        device.compiler_major = compiler.version().first;
    }
    device.compiler_version = compiler.path().filename();
}

DeviceCode compile_at_run_time(const CompileRequest& request) {
    const GpuCompiler compiler(request.device.backend, request.device.compiler_major);
    const char* const* no_headers = nullptr;
    void* program = nullptr;
    compiler.require("CreateProgram", &program, request.source.c_str(), "kernel.cu", 0, no_headers,
                     no_headers);
    const std::shared_ptr<void> owner(program,
                                      [&](void* made) { compiler.call("DestroyProgram", &made); });
    for (const std::string& entry : request.entries) {
        compiler.require("AddNameExpression", program, entry.c_str());
    }
    const std::vector<std::string> options = compiler.options_for(request);
    std::vector<const char*> words;
    std::ranges::transform(options, std::back_inserter(words), &std::string::c_str);
    const int result =
        compiler.call("CompileProgram", program, static_cast<int>(words.size()), words.data());
    std::string log = compiler.output(program, "ProgramLog");
    std::erase(log, '\0');
    if (result != 0) {
        throw CompileFailure(log.empty() ? fmt::format("error: the compiler gave code {} for {}",
                                                       result, request.device.architecture)
                                         : log);
    }
    const bool is_cuda = request.device.backend == Backend::cuda;
    DeviceCode code{.image = compiler.output(program, is_cuda ? "CUBIN" : "Code"), .log = log};
    code.entries =
        is_cuda ? nvidia_entries(compiler.output(program, "PTX"), log) : amd_entries(code.image);
    std::vector<std::string> symbols;
    for (const std::string& name : request.entries) {
        const char* symbol = nullptr;
        const bool lowered = compiler.call("GetLoweredName", program, name.c_str(), &symbol) == 0;
        symbols.emplace_back(lowered ? symbol : name);
    }
    name_entries(code, request.entries, symbols);
    return code;
}

} // namespace crosstune::backends
