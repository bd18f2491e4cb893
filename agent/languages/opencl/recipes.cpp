#include "agent/languages/argument_assertions.hpp"
#include "agent/languages/device_recipes.hpp"

namespace crosstune::languages {

template <>
backends::Recipe recipe_in<Language::opencl>(const Variant& variant, const Program& program) {
    DeviceSource source = device_source(variant, program);
    source.code = without_zero_unrolling(source.code, source.macros) + call_heading;
    for (const auto& [entry, passed] : source.calls) {
        source.code += c_assertions(variant.package, program.sources, entry, passed, true);
    }
    return device_recipe(variant, program, source, "");
}

} // namespace crosstune::languages
