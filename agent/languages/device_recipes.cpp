#include "agent/languages/argument_assertions.hpp"
#include "agent/languages/portable/portable_views.hpp"
#include "agent/languages/spelling.hpp"
#include "tuner/kernel/device_program.hpp"
#include "tuner/kernel/placeholders.hpp"
#include "tuner/kernel/portable_settings.hpp"
#include "tuner/kernel/source_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace crosstune {
namespace {

std::vector<std::string> device_flags(const Variant& variant,
                                      const std::vector<std::string>& sources) {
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
        // NVRTC always optimises, and knows no flag for it.
        if (variant.backend == Backend::hip && flag.ends_with("-use_fast_math")) {
            flags.emplace_back("-ffast-math");
        } else if (variant.backend != Backend::cuda || (flag != "-O3" && flag != "-O2")) {
            flags.push_back(flag);
        }
    }
    if (variant.backend != Backend::opencl && !names_standard) {
        flags.emplace_back(kernel.language == Language::portable ? "-std=c++20" : "-std=c++17");
    }
    return flags;
}

/// Like NVRTC's `-default-device`, it lets a device call functions that have no annotation.
std::string for_the_device(Backend backend, const std::string& code) {
    return backend != Backend::hip ? code
                                   : "#pragma clang force_cuda_host_device begin\n" + code +
                                         "\n#pragma clang force_cuda_host_device end\n";
}

/// HIP counts the wavefronts on each of a compute unit's four parts, where CUDA counts blocks.
std::string launch_bounds(const Variant& variant) {
    const std::int64_t threads = portable_number(variant.settings, "threads");
    const std::int64_t blocks = portable_number(variant.settings, "min_blocks");
    const std::int64_t wavefronts = (blocks * ((threads + 63) / 64) + 3) / 4;
    return blocks == 0
               ? ""
               : fmt::format("#define CROSSTUNE_LAUNCH_BOUNDS __launch_bounds__({}, {})\n", threads,
                             variant.backend == Backend::hip ? wavefronts : blocks);
}

std::string planning_entry(const Variant& variant) {
    const Kernel& kernel = variant.package.kernel;
    const std::vector<std::string> views = view_types(variant);
    std::string parameters;
    std::string arguments;
    for (std::size_t i = 0; i < views.size(); ++i) {
        const char* type =
            views[i].empty() ? c_name(kernel.arguments[i].type) : "crosstune::array_handle";
        parameters += fmt::format(", {} crosstune_{}", type, i);
        arguments += fmt::format(", {}(crosstune_{})", views[i], i);
    }
    return fmt::format(
        "extern \"C\" __global__ void crosstune_plan(crosstune::plan* crosstune_target{}) {{\n"
        "    crosstune::planning_queue<crosstune::grid_mapping<{}, {}, {}>> "
        "crosstune_queue(crosstune_target);\n    {}(crosstune_queue{});\n}}\n",
        parameters, portable_number(variant.settings, "collapse"),
        portable_number(variant.settings, "items_per_thread"),
        portable_flag(variant.settings, "wide_loads"), kernel.entry, arguments);
}

Recipe portable_recipe(const Variant& variant) {
    const Kernel& kernel = variant.package.kernel;
    const Macros macros = macros_of(variant);
    std::string sources;
    for (const std::string& source : kernel.sources) {
        sources += fmt::format("#include \"{}\"\n", source);
    }
    Recipe recipe{.flags = device_flags(variant, {"kernel.json"}), .entries = {"crosstune_plan"}};
    std::ranges::copy(addressing_flags(variant), std::back_inserter(recipe.flags));
    recipe.units = {Unit{.kind = Unit::Kind::device,
                         .body = launch_bounds(variant) + "#include <crosstune/portable.hpp>\n" +
                                 definitions(macros) + for_the_device(variant.backend, sources) +
                                 removals(macros) + call_heading + planning_entry(variant)}};
    return recipe;
}

/// Whether a macro of this name could matter. Without those that cannot, settings that change only
/// the launch share one compile.
bool needs_macro(const Package& package, const std::string& name) {
    bool used = uses_node_files(package.kernel) || mentions(join(package.kernel.flags, " "), name);
    for (const auto& [path, content] : package.bundle.files) {
        if (path != package.bundle.manifest && !contains(content, '\0')) {
            if (is_template_parameter(content, name)) {
                return false;
            }
            used = used || content.find("##") != std::string::npos || mentions(content, name);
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

/// NVRTC expands no macro in `#pragma unroll`, so such a factor becomes a constant. 0 leaves the
/// loop to the compiler.
std::string with_unroll_factors(std::string code, Macros& macros) {
    std::string constants;
    for (const auto& [name, value] : Macros(macros)) {
        if (!name.starts_with("loop_unroll_factor")) {
            continue;
        }
        constants += fmt::format("constexpr int {} = {};\n", name, value);
        macros.erase(name);
        std::vector<std::string> lines = split(code, '\n');
        for (std::string& line : lines) {
            if (value == "0" && trim(line).starts_with('#') && mentions(line, "unroll") &&
                mentions(line, name)) {
                line.clear();
            }
        }
        code = join(lines, "\n");
    }
    return constants + code;
}

std::string argument_assertions(const Variant& variant, const std::vector<std::string>& sources,
                                const std::vector<Stage>& stages) {
    const Kernel& kernel = variant.package.kernel;
    const std::vector<Passed> all = passed_to_host(kernel, variant.problem, variant.settings);
    const bool is_c = variant.backend == Backend::opencl;
    std::string code = call_heading + std::string(is_c ? "" : signature_templates());
    std::set<std::string> entries;
    for (const Launch& launch : launches_of(stages, kernel, variant.problem, variant.settings)) {
        if (entries.insert(launch.entry).second) {
            code += is_c ? c_assertions(variant.package, sources, launch.entry,
                                        passed_in(launch, all), true)
                         : cpp_assertions(launch.entry, passed_in(launch, all), true);
        }
    }
    return code;
}

Recipe native_recipe(const Variant& variant, const std::vector<std::string>& sources,
                     const std::vector<Stage>& stages) {
    const Package& package = variant.package;
    Macros macros = macros_of(variant);
    if (package.kernel.device->follows_kernel_tuner) {
        add_kernel_tuner_macros(variant, stages, macros);
    }
    std::erase_if(macros, [&](const auto& macro) { return !needs_macro(package, macro.first); });
    std::string code;
    for (const std::string& source : sources) {
        const std::string& text = package.file(source);
        code += fmt::format("#line 1 \"{}\"\n{}\n", source,
                            text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0));
    }
    if (variant.backend != Backend::opencl) {
        code = with_unroll_factors(code, macros);
    }
    code += argument_assertions(variant, sources, stages);
    return {.units = {Unit{.kind = Unit::Kind::device, .body = definitions(macros) + code}},
            .flags = device_flags(variant, sources),
            .entries = entries_of(stages, variant.settings)};
}

} // namespace

Recipe device_variant(const Variant& variant) {
    const Kernel& kernel = variant.package.kernel;
    return kernel.device ? native_recipe(variant, kernel.sources, kernel.device->stages)
                         : portable_recipe(variant);
}

std::optional<Recipe> device_reference(const Variant& variant) {
    const Kernel& kernel = variant.package.kernel;
    if (!kernel.device || kernel.device->reference.empty()) {
        return std::nullopt;
    }
    const bool apart = !kernel.reference_source.empty() &&
                       !contains(kernel.sources, kernel.reference_source) &&
                       !is_host_source(kernel, kernel.reference_source);
    return native_recipe(variant, apart ? std::vector{kernel.reference_source} : kernel.sources,
                         kernel.device->reference);
}

} // namespace crosstune
