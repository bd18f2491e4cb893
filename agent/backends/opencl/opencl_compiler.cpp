#include "agent/backends/opencl/opencl.hpp"
#include "agent/backends/opencl/opencl_api.hpp"

#include <fmt/core.h>

namespace crosstune::backends {
namespace {

DeviceEntry describe(const OpenClApi& api, void* program, void* device, const std::string& name) {
    OpenClApi::Handle kernel;
    try {
        kernel = api.make(api.create_kernel, "clReleaseKernel", program, name.c_str());
    } catch (const Error&) {
        throw CompileFailure(fmt::format("error: {} is no __kernel function", name));
    }
    const auto local_bytes = OpenClApi::info<std::uint64_t>(api.group_info, kernel.get(), device,
                                                            OpenClApi::kernel_local_mem_size);
    const auto count =
        OpenClApi::info<unsigned>(api.kernel_info, kernel.get(), OpenClApi::kernel_num_args);
    return {.name = name,
            .symbol = name,
            .parameter_bytes = std::vector<std::int64_t>(count),
            .resources = {{"shared_bytes", static_cast<double>(local_bytes)}}};
}

} // namespace

DeviceCode compile_for_opencl(const CompileRequest& request) {
    const OpenClApi api;
    const OpenClApi::Context context = api.open(request.device);
    const char* source = request.source.c_str();
    const auto program =
        api.make(api.from_source, "clReleaseProgram", context.handle.get(), 1, &source, nullptr);
    const std::string options = join(request.flags, " ");
    const int result =
        api.build(program.get(), 1, &context.device, options.c_str(), nullptr, nullptr);
    DeviceCode code{.log =
                        OpenClApi::info<std::string>(api.build_info, program.get(), context.device,
                                                     OpenClApi::program_build_log)};
    if (result != 0) {
        throw CompileFailure(
            trim(code.log).empty() ? fmt::format("error: {} from the compiler", result) : code.log);
    }
    for (const std::string& name : request.entries) {
        code.entries.push_back(describe(api, program.get(), context.device, name));
    }
    code.image.resize(OpenClApi::info<std::size_t>(api.program_info, program.get(),
                                                   OpenClApi::program_binary_sizes));
    char* image = code.image.data();
    OpenClApi::check(api.program_info(program.get(), OpenClApi::program_binaries, sizeof(char*),
                                      static_cast<void*>(&image), nullptr),
                     "reading compiled code");
    return code;
}

} // namespace crosstune::backends
