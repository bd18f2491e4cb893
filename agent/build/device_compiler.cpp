#include "agent/backends/device_code.hpp"
#include "agent/backends/runtime.hpp"
#include "agent/build/compiler.hpp"
#include "agent/build/included_files.hpp"
#include "agent/platform/child_arguments.hpp"
#include "schema/json/wire.hpp"
#include "system/processes/environment.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::build {
namespace {

namespace fs = std::filesystem;

class DeviceCompiler : public Compiler {
public:
    explicit DeviceCompiler(const BuildSite& site)
        : site_(site), device_(site.local.device.value()),
          traits_(backends::device_runtime_of(device_.backend).compiler()),
          flags_(site.local.platform.flags) {
        if (!traits_.headers.empty()) {
            flags_.push_back("-I" + site.workspace.headers().string());
            flags_.push_back("-I" +
                             site.workspace.unpack("include", {.files = traits_.headers}).string());
        }
    }

    [[nodiscard]] std::string fingerprint() const override {
        FieldHash hash;
        hash.add(to_text(device_.backend)).add(device_.name).add(device_.architecture);
        hash.add(variable(site_.local.environment, "CPATH"));
        return hash.add(device_.compiler_version).add(join(flags_)).hex();
    }

    [[nodiscard]] Compilation compile(const backends::Recipe& recipe, const fs::path& output,
                                      const std::stop_token& stop) const override {
        backends::CompileRequest request{device_, recipe.units.front().body, recipe.flags,
                                         recipe.entries};
        std::ranges::copy(flags_, std::back_inserter(request.flags));
        std::vector<std::string> searched = request.flags;
        for (const std::string& folder : split(variable(site_.local.environment, "CPATH"), ':')) {
            searched.push_back(traits_.reads_cpath && !folder.empty() ? "-I" + folder : "");
        }
        const fs::path folder = site_.workspace.kernel_folder();
        platform::Paths read = included_files(request.source, searched, folder);
        // OpenCL drivers keep caches of their own, which go by the source alone.
        const platform::NodeFiles files(site_.local.host, site_.workspace.claim().cache());
        request.source += "\n// " + files.fingerprint(files.outside_own(read, folder)) + "\n";
        // JSON holds only UTF-8, and a source may not be.
        write_file(output.string() + ".source", std::exchange(request.source, {}));
        write_file(output.string() + ".request", encode(request));
        std::vector<std::string> arguments{own_program(), platform::compile_argument, output};
        if (traits_.needs_device) {
            arguments = site_.local.launched(arguments).arguments;
        }
        Finished finished = site_.run(arguments, stop);
        if (finished.exit && finished.exit->code == platform::no_compiler_status) {
            throw Error(fmt::format("cannot compile for {}: {}; `crosstune doctor` says more",
                                    device_.name, trim(finished.output)));
        }
        return {std::move(finished), std::move(read)};
    }

private:
    BuildSite site_;
    const platform::DeviceInfo& device_;
    backends::DeviceCompilerTraits traits_;
    std::vector<std::string> flags_;
};

} // namespace

std::unique_ptr<Compiler> make_device_compiler(const BuildSite& site) {
    return std::make_unique<DeviceCompiler>(site);
}

} // namespace crosstune::build
