#include "agent/build/compiler.hpp"
#include "agent/build/stand_in_headers.hpp"
#include "agent/children.hpp"
#include "agent/device/device_code.hpp"
#include "schema/wire.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune {
namespace {

namespace fs = std::filesystem;

class DeviceCompiler : public Compiler {
public:
    explicit DeviceCompiler(const BuildSite& site)
        : site_(site), device_(site.local.device.value()), flags_(site.local.platform.flags) {
        if (device_.backend != Backend::opencl) {
            flags_.push_back("-I" + site.workspace.headers().string());
            flags_.push_back(
                "-I" + site.workspace.unpack("include", {.files = stand_in_headers()}).string());
        }
    }

    [[nodiscard]] std::string fingerprint() const override {
        FieldHash hash;
        hash.add(to_text(device_.backend)).add(device_.name).add(device_.architecture);
        return hash.add(device_.compiler_version).add(join(flags_)).hex();
    }

    [[nodiscard]] Finished compile(const Recipe& recipe, const fs::path& output,
                                   const std::stop_token& stop) const override {
        CompileRequest request{device_, recipe.units.front().body, recipe.flags, recipe.entries};
        std::ranges::copy(flags_, std::back_inserter(request.flags));
        // JSON holds only UTF-8, and a source may not be.
        write_file(output.string() + ".source", std::exchange(request.source, {}));
        write_file(output.string() + ".request", encode(request));
        std::vector<std::string> arguments{own_program(), compile_argument, output};
        // OpenCL compiles only where it sees the device.
        if (device_.backend == Backend::opencl) {
            arguments = site_.local.launched(arguments).arguments;
        }
        Finished finished = site_.run(arguments, stop);
        if (finished.exit && finished.exit->code == no_compiler_status) {
            throw Error(fmt::format("cannot compile for {}: {}; `crosstune doctor` says more",
                                    device_.name, trim(finished.output)));
        }
        return finished;
    }

private:
    BuildSite site_;
    const DeviceInfo& device_;
    std::vector<std::string> flags_;
};

} // namespace

std::unique_ptr<Compiler> make_device_compiler(const BuildSite& site) {
    return std::make_unique<DeviceCompiler>(site);
}

} // namespace crosstune
