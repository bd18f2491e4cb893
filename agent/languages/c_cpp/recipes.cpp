#include "agent/languages/host_recipes.hpp"

namespace crosstune::languages {

template <>
backends::Recipe recipe_in<Language::cpp>(const Variant& variant, const Program& program) {
    return function_recipe(variant, program);
}

template <>
backends::Recipe recipe_in<Language::c>(const Variant& variant, const Program& program) {
    return function_recipe(variant, program);
}

} // namespace crosstune::languages
