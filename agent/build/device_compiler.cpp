// A back end's run-time compiler, and the vendor's for the sources that it cannot take.
#include "agent/backends/device_code.hpp"
#include "agent/backends/runtime.hpp"
#include "agent/build/compiler.hpp"
#include "agent/build/included_files.hpp"
#include "agent/platform/child_arguments.hpp"
#include "schema/json/wire.hpp"
#include "system/processes/environment.hpp"
#include "tuner/kernel/source_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>

namespace crosstune::build {
namespace {

namespace fs = std::filesystem;

std::string first_error_in(const std::string& log) {
    const std::vector<std::string> lines = split(log, '\n');
    const auto found = std::ranges::find_if(
        lines, [](const std::string& line) { return contains_any(line, {"error"}); });
    return found == lines.end() ? "" : trim(*found);
}

/// Whether a run-time compiler's failure is owed to host code or to the host's headers.
bool tells_of_host_code(const std::string& log, const std::string& source) {
    const std::string error = first_error_in(log);
    return contains_any(error, {"could not open source file", "cannot open source file",
                                "file not found", "__host__", "/include/", "\"cuda", "'hip"}) ||
           source.find("<<<") != std::string::npos || mentions(source, "main") ||
           mentions(source, "hipLaunchKernelGGL");
}

class DeviceCompiler : public Compiler {
public:
    explicit DeviceCompiler(const BuildSite& site)
        : site_(site), device_(site.local.device.value()),
          runtime_(backends::device_runtime_of(device_.backend)), traits_(runtime_.compiler()),
          flags_(site.local.platform.flags), programs_(runtime_.vendor_programs(site.local)) {
        if (!traits_.headers.empty()) {
            flags_.push_back("-I" + site.workspace.headers().string());
            headers_ = site.workspace.unpack("include", {.files = traits_.headers});
        }
    }

    [[nodiscard]] std::string fingerprint() const override {
        FieldHash hash;
        hash.add(to_text(device_.backend)).add(device_.name).add(device_.architecture);
        hash.add(variable(site_.local.environment, "CPATH")).add(headers_);
        for (const std::string& program : programs_) {
            std::error_code absent;
            hash.add(fs::canonical(program, absent).string());
            hash.add(
                std::to_string(fs::last_write_time(program, absent).time_since_epoch().count()));
        }
        hash.add(join(site_.link_flags())).add(std::string(product_version()));
        return hash.add(device_.compiler_version).add(join(flags_)).hex();
    }

    [[nodiscard]] bool would_decide(const backends::Recipe& recipe) const override {
        return !recipe.origin.empty() && chosen_for(recipe.origin).empty();
    }

    [[nodiscard]] std::string choice() const override {
        return traits_.vendor_name.empty() ? "" : chosen_for(site_.kernel.sources);
    }

    [[nodiscard]] Compilation compile(const backends::Recipe& recipe, const fs::path& output,
                                      const std::stop_token& stop) const override {
        const auto by_vendor = [&] { return run(recipe, vendor().path, output, stop); };
        const auto at_run_time = [&] { return run(recipe, "", output, stop); };
        const std::string chosen = recipe.origin.empty() ? traits_.name : chosen_for(recipe.origin);
        if (chosen == traits_.name && !recipe.has_host_entry) {
            return at_run_time();
        }
        const bool vendor_first =
            !chosen.empty() || recipe.has_host_entry || recipe.has_varying_headers;
        std::optional<Compilation> whole;
        if (vendor_first && !vendor().path.empty()) {
            whole = by_vendor();
            if (!chosen.empty() || recipe.has_host_entry || !was_refused(*whole)) {
                return noted(recipe, vendor().name, *whole);
            }
        }
        if (recipe.has_host_entry) {
            return lacking_vendor(recipe, "its entry is a host function");
        }
        Compilation quick = at_run_time();
        if (!was_refused(quick)) {
            return noted(recipe, traits_.name, quick);
        }
        const bool has_host_code =
            tells_of_host_code(quick.finished.output, recipe.units.front().body);
        if (vendor().path.empty()) {
            return has_host_code ? lacking_vendor(recipe, first_error_in(quick.finished.output))
                                 : quick;
        }
        whole = whole ? whole : by_vendor();
        return has_host_code || !was_refused(*whole) ? noted(recipe, vendor().name, *whole) : quick;
    }

private:
    struct Vendor {
        std::string path;
        /// With its version.
        std::string name;
    };

    static bool was_refused(const Compilation& compiled) {
        return compiled.finished.exit && !compiled.finished.succeeded() &&
               !may_have_lacked_memory(compiled.finished);
    }

    /// The first of the programs whose code the device can load.
    const Vendor& vendor() const {
        std::call_once(vendor_found_, [this] {
            for (const std::string& program : programs_) {
                const Finished asked =
                    run_command(site_.local.command({program, "--version"}), Seconds(60));
                if (const auto version = runtime_.vendor_version(asked.output, device_);
                    version && asked.succeeded()) {
                    vendor_ = {program, fs::path(program).filename().string() + " " + *version};
                    return;
                }
            }
        });
        return vendor_;
    }

    [[nodiscard]] Compilation lacking_vendor(const backends::Recipe& recipe,
                                             const std::string& cause) const {
        return {
            Finished{.exit = Exit{.code = 1},
                     .output = fmt::format("error: {} needs {}{}, which this node lacks; {} ({})",
                                           join(recipe.origin), traits_.vendor_name,
                                           programs_.empty() ? "" : " no newer than the driver",
                                           traits_.vendor_remedy, cause)}};
    }

    /// It lies in the cache beside the code, so that later jobs make the same choice.
    [[nodiscard]] fs::path choice_file(const std::vector<std::string>& origin) const {
        FieldHash hash;
        hash.add(site_.workspace.manifest().string()).add(fingerprint()).add(join(origin, "\n"));
        fs::path file = site_.workspace.built() / (hash.hex(32) + ".compiler");
        site_.workspace.claim().use(file);
        return file;
    }

    /// Empty until one of the compilers has built those sources.
    [[nodiscard]] std::string chosen_for(const std::vector<std::string>& origin) const {
        const std::scoped_lock lock(mutex_);
        std::string& chosen = chosen_[origin];
        return chosen = chosen.empty() ? read_if_present(choice_file(origin)) : chosen;
    }

    [[nodiscard]] Compilation noted(const backends::Recipe& recipe, const std::string& compiler,
                                    const Compilation& compiled) const {
        if (compiled.finished.succeeded() && chosen_for(recipe.origin).empty()) {
            write_file(choice_file(recipe.origin), compiler);
        }
        return compiled;
    }

    /// With no `program`, it is the run-time compiler that runs.
    [[nodiscard]] Compilation run(const backends::Recipe& recipe, const std::string& program,
                                  const fs::path& output, const std::stop_token& stop) const {
        backends::CompileRequest request{device_,
                                         recipe.units.front().body,
                                         recipe.flags,
                                         recipe.entries,
                                         headers_,
                                         program,
                                         output.parent_path(),
                                         recipe.has_host_entry ? std::optional(site_.link_flags())
                                                               : std::nullopt};
        std::ranges::copy(flags_, std::back_inserter(request.flags));
        std::vector<std::string> searched = request.flags;
        const bool reads_cpath = traits_.reads_cpath || !program.empty();
        for (const std::string& folder : split(variable(site_.local.environment, "CPATH"), ':')) {
            searched.push_back(reads_cpath && !folder.empty() ? "-I" + folder : "");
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
        if (recipe.has_host_entry) {
            read.merge(platform::take_traced_files(finished.output));
            // The toolkit's own libraries count as software, whose change only makes a best stale.
            const std::string toolkit = fs::canonical(program).parent_path().parent_path() / "";
            std::erase_if(read, [&](const std::string& path) {
                return toolkit != "/usr/" &&
                       fs::weakly_canonical(path).string().starts_with(toolkit);
            });
        }
        return {std::move(finished), std::move(read)};
    }

    BuildSite site_;
    const platform::DeviceInfo& device_;
    const backends::DeviceRuntime& runtime_;
    backends::DeviceCompilerTraits traits_;
    std::vector<std::string> flags_;
    std::string headers_;
    std::vector<std::string> programs_;
    mutable std::once_flag vendor_found_;
    mutable Vendor vendor_;
    mutable std::mutex mutex_;
    mutable std::map<std::vector<std::string>, std::string> chosen_;
};

} // namespace

std::unique_ptr<Compiler> make_device_compiler(const BuildSite& site) {
    return std::make_unique<DeviceCompiler>(site);
}

} // namespace crosstune::build
