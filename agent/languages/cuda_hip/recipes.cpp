#include "agent/languages/argument_assertions.hpp"
#include "agent/languages/device_recipes.hpp"
#include "tuner/kernel/source_text.hpp"

#include <fmt/core.h>

namespace crosstune::languages {

namespace {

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

} // namespace

template <>
backends::Recipe recipe_in<Language::cuda>(const Variant& variant, const Program& program) {
    DeviceSource source = device_source(variant, program);
    source.code = with_unroll_factors(source.code, source.macros) + call_heading +
                  std::string(signature_templates());
    for (const auto& [entry, passed] : source.calls) {
        source.code += cpp_assertions(entry, passed, true);
    }
    return device_recipe(variant, program, source, "c++17");
}

template <>
backends::Recipe recipe_in<Language::hip>(const Variant& variant, const Program& program) {
    return recipe_in<Language::cuda>(variant, program);
}

} // namespace crosstune::languages
