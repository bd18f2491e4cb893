#include "agent/languages/device_recipes.hpp"

#include "agent/backends/runtime.hpp"
#include "tuner/kernel/placeholders.hpp"
#include "tuner/kernel/source_text.hpp"

#include <fmt/core.h>

#include <set>

namespace crosstune::languages {

namespace {

bool needs_macro(const package::Package& package, const std::string& name) {
    bool used =
        package::uses_node_files(package.kernel) || mentions(join(package.kernel.flags, " "), name);
    for (const auto& [path, content] : package.bundle.files) {
        if (path != package.bundle.manifest && !contains(content, '\0')) {
            // A plain search is much quicker than reading the code, and a generator leaves much.
            const auto has = [&text = content](std::string_view word) {
                return text.find(word) != std::string::npos;
            };
            if (has("template") && has(name) && is_template_parameter(content, name)) {
                return false;
            }
            used = used || has("##") || (has(name) && mentions(content, name));
        }
    }
    return used;
}

void add_kernel_tuner_macros(const Variant& variant, const std::vector<Stage>& stages,
                             Macros& macros) {
    const auto launches =
        launches_of(stages, variant.package.kernel, variant.problem, variant.settings);
    const Geometry geometry = launches.empty() ? Geometry{} : launches.front().geometry;
    macros.emplace("kernel_tuner", "1");
    for (std::size_t d = 0; d < geometry.grid.size(); ++d) {
        macros.emplace(fmt::format("block_size_{}", "xyz"[d]), std::to_string(geometry.block[d]));
        macros.emplace(fmt::format("grid_size_{}", "xyz"[d]), std::to_string(geometry.grid[d]));
    }
}

} // namespace

std::vector<std::string> device_flags(const Variant& variant,
                                      const std::vector<std::string>& sources,
                                      const std::string& standard) {
    const Kernel& kernel = variant.package.kernel;
    std::vector<std::string> flags;
    for (const std::string& source : sources) {
        flags.push_back("-I" + (std::filesystem::path(".") / source).parent_path().string());
    }
    for (const std::string& folder : kernel.include_paths) {
        flags.push_back("-I" + folder);
    }
    bool names_standard = false;
    for (const std::string& flag : flags_for(kernel, variant.problem, variant.settings)) {
        names_standard = names_standard || flag.find("-std") < 2;
        if (const auto taken = backends::device_runtime_of(variant.backend).compiler_flag(flag)) {
            flags.push_back(*taken);
        }
    }
    if (!standard.empty() && !names_standard) {
        flags.push_back("-std=" + standard);
    }
    return flags;
}

std::string without_zero_unrolling(const std::string& code, const Macros& macros) {
    std::vector<std::string> lines = split(code, '\n');
    for (const auto& [name, value] : macros) {
        if (!name.starts_with("loop_unroll_factor") || value != "0") {
            continue;
        }
        for (std::string& line : lines) {
            if (trim(line).starts_with('#') && mentions(line, "unroll") && mentions(line, name)) {
                line.clear();
            }
        }
    }
    return join(lines, "\n");
}

DeviceSource device_source(const Variant& variant, const Program& program) {
    const package::Package& package = variant.package;
    DeviceSource source{.macros = macros_of(variant)};
    if (package.kernel.device->follows_kernel_tuner) {
        add_kernel_tuner_macros(variant, program.stages, source.macros);
    }
    std::erase_if(source.macros,
                  [&](const auto& macro) { return !needs_macro(package, macro.first); });
    for (const std::string& file : program.sources) {
        const std::string& text = package.file(file);
        source.code += fmt::format("#line 1 \"{}\"\n{}\n", file,
                                   text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0));
    }
    const std::vector<package::Passed> all =
        package::each_argument(package.kernel, variant.problem, variant.settings);
    std::set<std::string> entries;
    for (const Launch& launch :
         launches_of(program.stages, package.kernel, variant.problem, variant.settings)) {
        if (entries.insert(launch.entry).second) {
            source.calls.emplace_back(launch.entry, package::passed_in(launch, all));
        }
    }
    return source;
}

backends::Recipe device_recipe(const Variant& variant, const Program& program,
                               const DeviceSource& source, const std::string& standard) {
    return {.units = {backends::Unit{.kind = SourceKind::device,
                                     .body = definitions(source.macros) + source.code}},
            .flags = device_flags(variant, program.sources, standard),
            .entries = entries_of(program.stages, variant.settings)};
}

} // namespace crosstune::languages
