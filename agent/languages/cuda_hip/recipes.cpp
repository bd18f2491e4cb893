#include "agent/languages/argument_assertions.hpp"
#include "agent/languages/cuda_hip/library_headers.hpp"
#include "agent/languages/device_recipes.hpp"
#include "tuner/kernel/source_text.hpp"

#include <fmt/core.h>

namespace crosstune::languages {

namespace {

/// NVRTC expands no macro in `#pragma unroll`, so such a factor becomes a constant.
std::string with_unroll_factors(std::string code, Macros& macros) {
    code = without_zero_unrolling(code, macros);
    std::string constants;
    for (const auto& [name, value] : Macros(macros)) {
        if (!name.starts_with("loop_unroll_factor")) {
            continue;
        }
        constants += fmt::format("constexpr int {} = {};\n", name, value);
        macros.erase(name);
    }
    return constants + code;
}

/// The device runner says what it returns. The codes of a launch that is too large are the same in
/// both runtimes.
std::string host_entry(const Kernel& kernel, const std::string& function) {
    std::vector<std::string> arguments;
    for (const ArgumentRule& rule : usual_arguments(kernel)) {
        const Argument& argument = kernel.arguments[rule.position];
        arguments.push_back(
            argument.memory == Memory::texture
                ? fmt::format("crosstune_bytes<8>{{crosstune_arguments[{}]}}", arguments.size())
                : argument_at(argument, arguments.size()));
    }
    return fmt::format(R"({}
#ifdef __HIP__
#define CROSSTUNE_RUNTIME(name) hip##name
#else
#define CROSSTUNE_RUNTIME(name) cuda##name
#endif
extern "C" __attribute__((visibility("default")))
const char* crosstune_entry(void** crosstune_arguments, bool* crosstune_is_refusal) {{
    (void)CROSSTUNE_RUNTIME(GetLastError)();
    (void){}({});
    const auto crosstune_code = CROSSTUNE_RUNTIME(GetLastError)();
    *crosstune_is_refusal = crosstune_code == 1 || crosstune_code == 9 || crosstune_code == 701;
    return crosstune_code == 0 ? nullptr : CROSSTUNE_RUNTIME(GetErrorString)(crosstune_code);
}}
)",
                       argument_conversions(), function, join(arguments));
}

} // namespace

template <>
backends::Recipe recipe_in<Language::cuda>(const Variant& variant, const Program& program) {
    DeviceSource source = device_source(variant, program);
    const bool varies = has_varying_headers(source.code, source.macros);
    const bool on_host = is_host_call(program.stages);
    source.code = with_unroll_factors(source.code, source.macros);
    source.code = with_headers_shielded(source.code, source.macros, variant.package) +
                  call_heading + std::string(signature_templates());
    for (const auto& [entry, passed] : source.calls) {
        source.code += cpp_assertions(entry, passed, !on_host) +
                       (on_host ? host_entry(variant.package.kernel, entry) : "");
    }
    backends::Recipe recipe = device_recipe(variant, program, source, "c++17");
    recipe.origin = program.sources;
    recipe.has_varying_headers = varies;
    recipe.has_host_entry = on_host;
    if (on_host) {
        recipe.entries.clear();
    }
    return recipe;
}

template <>
backends::Recipe recipe_in<Language::hip>(const Variant& variant, const Program& program) {
    return recipe_in<Language::cuda>(variant, program);
}

} // namespace crosstune::languages
