// A portable kernel's entry, called with the back end's queue.
#include "agent/backends/cuda_hip/gpu.hpp"
#include "agent/languages/device_recipes.hpp"
#include "agent/languages/host_recipes.hpp"
#include "agent/languages/portable/portable_views.hpp"
#include "tuner/kernel/placeholders.hpp"
#include "tuner/kernel/portable/portable_settings.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::languages {

namespace {

/// Becomes whatever struct of its size the entry takes.
constexpr const char* struct_conversion = R"(
template <int crosstune_size> struct crosstune_struct {
    char crosstune_data[crosstune_size];
    template <class crosstune_Taken> __device__ operator crosstune_Taken() const {
        return crosstune::detail::bit_cast<crosstune_Taken>(*this);
    }
};
)";

std::string queue_call(const Variant& variant) {
    const Kernel& kernel = variant.package.kernel;
    const std::vector<std::string> views = view_types(variant);
    std::vector<std::string> arguments{"crosstune_queue"};
    for (const ArgumentRule& rule : usual_arguments(kernel)) {
        const Argument& argument = kernel.arguments[rule.position];
        const std::string at = fmt::format("crosstune_arguments[{}]", arguments.size() - 1);
        arguments.push_back(!argument.value ? fmt::format("{}(*(crosstune::array_handle*){})",
                                                          views[rule.position], at)
                            : is_small_float(argument.type)
                                ? fmt::format("*({}*){}", portable_name(argument.type), at)
                                : argument_at(argument, arguments.size() - 1));
    }
    return fmt::format("    crosstune::{}_queue<{}> crosstune_queue(*(const "
                       "crosstune::launch_settings*)crosstune_launch);\n"
                       "    {}({});\n",
                       to_text(traits_of(variant.backend).queue),
                       queue_arguments(variant.backend, variant.settings), kernel.entry,
                       join(arguments));
}

backends::Recipe portable_on_host(const Variant& variant, const std::vector<std::string>& sources) {
    const Kernel& kernel = variant.package.kernel;
    backends::Recipe recipe{wrap_sources(variant, sources),
                            flags_for(kernel, variant.problem, variant.settings)};
    for (backends::Unit& unit : recipe.units) {
        unit.preamble.insert(0, definitions(queue_macros(variant.backend, variant.settings)));
    }
    const std::size_t calling = declaring_source(variant.package, sources, kernel.entry);
    recipe.units[calling].body += exported("crosstune_entry", false, queue_call(variant));
    // No device sets errno or traps, and both keep square roots and choices from vectorising.
    recipe.units[calling].flags = {"-fno-math-errno", "-fno-trapping-math"};
    add_variant_support(variant.backend, calling, recipe.units);
    if (variant.backend == host_backend) {
        recipe.units[calling].preamble.insert(0, "#define CROSSTUNE_SHARE_OUT extern\n");
        recipe.units.push_back(
            {.body = "#define CROSSTUNE_SHARE_OUT\n#include <crosstune/host/partition.hpp>\n",
             .is_shared = true});
    }
    return recipe;
}

std::string planning_entry(const Variant& variant) {
    const Kernel& kernel = variant.package.kernel;
    const std::vector<std::string> views = view_types(variant);
    std::string parameters;
    std::string arguments;
    for (const ArgumentRule& rule : usual_arguments(kernel)) {
        const std::size_t i = rule.position;
        const Argument& argument = kernel.arguments[i];
        const std::string type = !argument.value ? "crosstune::array_handle"
                                 : argument.record
                                     ? fmt::format("crosstune_struct<{}>", argument.record->bytes)
                                     : portable_name(argument.type);
        parameters += fmt::format(", {} crosstune_{}", type, i);
        arguments += fmt::format(", {}(crosstune_{})", views[i], i);
    }
    return struct_conversion +
           fmt::format("extern \"C\" __global__ void crosstune_plan(crosstune::plan* "
                       "crosstune_target{}) {{\n"
                       "    crosstune::planning_queue<crosstune::grid_mapping<{}>> "
                       "crosstune_queue(crosstune_target);\n    {}(crosstune_queue{});\n}}\n",
                       parameters, queue_arguments(variant.backend, variant.settings), kernel.entry,
                       arguments);
}

backends::Recipe portable_on_gpu(const Variant& variant, const std::vector<std::string>& sources) {
    Macros of_library = queue_macros(variant.backend, variant.settings);
    if (const std::int64_t blocks = portable_number(variant.settings, "min_blocks"); blocks != 0) {
        const std::int64_t threads = portable_number(variant.settings, "threads");
        of_library["CROSSTUNE_LEAST_RESIDENT"] =
            std::to_string(backends::least_resident(variant.backend, threads, blocks));
        of_library["CROSSTUNE_MOST_THREADS"] = std::to_string(threads);
    }
    const Macros macros = macros_of(variant);
    std::string includes;
    for (const std::string& source : sources) {
        includes += fmt::format("#include \"{}\"\n", source);
    }
    backends::Recipe recipe{.flags = device_flags(variant, {"kernel.json"}, "c++20"),
                            .entries = {"crosstune_plan"}};
    std::ranges::copy(addressing_flags(variant), std::back_inserter(recipe.flags));
    recipe.units = {backends::Unit{
        .kind = SourceKind::device,
        .body = definitions(of_library) + "#include <crosstune/portable.hpp>\n" +
                definitions(macros) + backends::as_device_code(variant.backend, includes) +
                removals(macros) + call_heading + planning_entry(variant)}};
    return recipe;
}

} // namespace

template <>
backends::Recipe recipe_in<Language::portable>(const Variant& variant, const Program& program) {
    return launches_kernels(variant.backend) ? portable_on_gpu(variant, program.sources)
                                             : portable_on_host(variant, program.sources);
}

} // namespace crosstune::languages
